// The expected replies and error texts are RedisBloom's.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import {
  buildFile,
  countPresent,
  createEveryVariant,
  dumpFile,
  DYNAMIC_VARIANTS,
  getInfoField,
  makeItems,
  sendCommand,
  Server,
  splitFile,
  waitUntil,
} from "./servers.js";

const server = await Server.create();
after(() => server[Symbol.asyncDispose]());
const client = await server.connect();
const send = (...words) => sendCommand(client, ...words);
const getField = async (key, field) => (await send("BF.INFO", key, field))[0];

beforeEach(async () => {
  await client.configSet({ "bloomlab.max-filter-size": "500mb", maxmemory: "0" });
  await client.flushAll("SYNC");
});

for (const protocol of [2, 3]) {
  test(`the official client works in RESP${protocol}`, async () => {
    const { bf } = await server.connect(protocol);
    assert.equal(await bf.exists("f", "a"), false);
    assert.deepEqual(await bf.mExists("f", ["a", "b"]), [false, false]);
    assert.equal(await bf.card("f"), 0);
    assert.equal(await client.exists("f"), 0);
    assert.equal(await bf.add("f", "a"), true);
    assert.equal(await bf.add("f", "a"), false);
    assert.deepEqual(await bf.mAdd("f", ["a", "b", "b", ""]), [false, true, false, true]);
    assert.deepEqual(await bf.mExists("f", ["b", "b\0", "B", ""]), [true, false, false, true]);
    assert.equal(await bf.card("f"), 3);
    const { Size, ...info } = await bf.info("f");
    assert(Size > 120 && Size < 4000, `Size=${Size}`);
    assert.deepEqual(info, {
      Capacity: 100,
      "Number of filters": 1,
      "Number of items inserted": 3,
      "Expansion rate": 2,
    });

    assert.equal(await bf.reserve("r", 0.001, 5000, { EXPANSION: 4 }), "OK");
    assert.deepEqual(await bf.insert("r", ["a", "a"], { NOCREATE: true }), [true, false]);
    assert.equal((await bf.info("r"))["Expansion rate"], 4);
    await bf.insert("i", "items", { CAPACITY: 7, ERROR: 0.02, NONSCALING: true });
    assert.equal(await bf.exists("i", "items"), true);
    assert.partialDeepStrictEqual(await bf.info("i"), { Capacity: 7, "Expansion rate": null });
  });
}

test("replies have the types of each protocol", async () => {
  const resp3 = await server.connect(3);
  assert.deepEqual(await send("BF.MADD", "f", "a", "a"), [1, 0]);
  assert.deepEqual(await sendCommand(resp3, "BF.MADD", "f", "a", "b"), [false, true]);
  assert.equal(await send("BF.EXISTS", "f", "a"), 1);
  assert.equal(await sendCommand(resp3, "BF.EXISTS", "f", "a"), true);
  assert.equal((await send("BF.INFO", "f")).length, 10);
  assert.deepEqual(await send("BF.INFO", "f", "items"), [2]);
  assert.deepEqual(
    { ...(await sendCommand(resp3, "BF.INFO", "f", "ITEMS")) },
    { "Number of items inserted": 2 },
  );
});

test("bad arguments are errors that create nothing", async () => {
  await client.set("text", "x");
  await client.bf.add("f", "a");
  const arity = /^ERR wrong number of arguments/;
  for (const [command, message] of [
    ["BF.RESERVE f 0.01 10", "ERR item exists"],
    ["BF.RESERVE n 0.01", arity],
    ["BF.RESERVE n x 10", "ERR bad error rate"],
    ["BF.RESERVE n nan 10", "ERR bad error rate"],
    ["BF.RESERVE n 0 10", "ERR error rate must be in the range (0.000000, 1.000000)"],
    ["BF.RESERVE n 1 10", /^ERR error rate must be/],
    ["BF.RESERVE n 1e-300 10", /^ERR .*1e-300/],
    ["BF.RESERVE n 0.01 1.5", "ERR bad capacity"],
    ["BF.RESERVE n 0.01 0", "ERR capacity must be in the range [1, 1073741824]"],
    ["BF.RESERVE n 0.01 10 EXPANSION", "ERR no expansion"],
    ["BF.RESERVE n 0.01 10 EXPANSION x", "ERR bad expansion"],
    ["BF.RESERVE n 0.01 10 EXPANSION -1", "ERR expansion must be in the range [0, 32768]"],
    ["BF.RESERVE n 0.01 10 NONSCALING EXPANSION 2", "Nonscaling filters cannot expand"],
    ["BF.RESERVE n 0.01 10 NOSCALING", /unknown argument 'NOSCALING'/],
    ["BF.RESERVE n 0.01 10 VARIANT", "ERR no variant"],
    ["BF.RESERVE n 0.01 10 VARIANT simd\0x", /^ERR bad variant/],
    ["BF.RESERVE n 0.01 10 VARIANT x\r\n+OK%s", /^ERR .*x.*\+OK%s/],
    ["BF.RESERVE n 0.01 10 VARIANT classic:k=999", /^ERR .*k/],
    ["BF.RESERVE n 0.01 10 VARIANT fuse", /^ERR fuse is static/],
    ["BF.RESERVE n 0.01 10 VARIANT simd EXPANSION 2", /cannot be combined/],
    ["BF.INSERT n NOCREATE ITEMS a", "ERR not found"],
    ["BF.INSERT f NOCREATE CAPACITY 5 ITEMS a", /^ERR NOCREATE cannot be combined/],
    ["BF.INSERT n CAPACITY 0 ITEMS a", "Bad capacity"],
    ["BF.INSERT n ERROR 2 ITEMS a", "Bad error rate"],
    ["BF.INSERT n EXPANSION 32769 ITEMS a", "Bad expansion"],
    ["BF.INSERT n ITEM a", "Unknown argument received"],
    ["BF.INSERT n NONSCALING ITEMS", arity],
    ["BF.INSERT n CAPACITY 5", arity],
    ["BF.ADD n a b", arity],
    ["BF.MEXISTS n", arity],
    ["BF.INFO f SIZE ITEMS", arity],
    ["BF.INFO f BITS", "Invalid information value"],
    ["BF.INFO n", "ERR not found"],
    ["BF.SCANDUMP n 0", "ERR not found"],
    ["BF.SCANDUMP f -1", "ERR cursor must be non-negative"],
    ["BF.SCANDUMP f 9", /cursor is not from this dump/],
    ["BF.LOADCHUNK n x y", "ERR Second argument must be numeric"],
    ...["RESERVE 0.1 9", "ADD a", "EXISTS a", "CARD ", "INFO ", "SCANDUMP 0", "LOADCHUNK 1 a"].map(
      (words) => [`BF.${words.replace(" ", " text ").trim()}`, /^WRONGTYPE/],
    ),
  ]) {
    await assert.rejects(send(...command.split(" ")), { message }, command);
  }
  assert.deepEqual((await client.keys("*")).sort(), ["f", "text"]);
});

test("a full non-scaling filter refuses only new items", async () => {
  await client.bf.reserve("f", 0.0001, 3, { NONSCALING: true });
  const replies = await send("BF.MADD", "f", "a", "a", "b", "c", "b", "d", "a");
  assert.equal(replies.pop().message, "ERR non scaling filter is full");
  assert.deepEqual(replies, [1, 0, 1, 1, 0]);
  await assert.rejects(client.bf.add("f", "d"), { message: "ERR non scaling filter is full" });
  assert.equal(await client.bf.add("f", "c"), false);
  assert.deepEqual(await client.bf.mExists("f", ["a", "b", "c", "d"]), [true, true, true, false]);
  assert.equal(await client.bf.card("f"), 3);
});

test("a window is never full, forgets old items and renews repeated ones", async () => {
  await send("BF.RESERVE", "f", 1e-6, 100, "VARIANT", "window");
  await client.bf.mAdd("f", ["old", "repeated"]);
  for (let round = 0; round < 20; round++) {
    await client.bf.mAdd("f", makeItems(50, `round${round}`));
    assert.equal(await client.bf.add("f", "repeated"), false);
  }
  assert.deepEqual(await client.bf.mExists("f", ["old", "round19:0"]), [false, true]);
});

test("a filter adds a stage exactly when it passes the capacity that it reports", async () => {
  for (const [capacity, expansion] of [
    [100, 2],
    [5, 1],
    [70, 32768],
  ]) {
    const key = `f${expansion}`;
    await client.bf.reserve(key, 1e-7, capacity, { EXPANSION: expansion });
    for (const stageCount of [1, 2, 3]) {
      const room = (await getField(key, "CAPACITY")) - (await client.bf.card(key));
      await client.bf.mAdd(key, makeItems(room, `stage${stageCount}`));
      assert.equal(await getField(key, "FILTERS"), stageCount);
      await client.bf.add(key, `extra${stageCount}`);
      assert.equal(await getField(key, "FILTERS"), stageCount + 1);
    }
  }
  assert.equal(await getField("f2", "CAPACITY"), 100 + 200 + 400 + 800);
});

test("every variant finds its items, and reports the FPR that it has", async () => {
  const items = makeItems(5000);
  const probes = makeItems(50_000, "absent");
  for (const key of await createEveryVariant(client, items)) {
    assert.equal(await countPresent(client, key, items), items.length, key);
    const expected = Number(await getField(key, "FPR")) * probes.length;
    const actual = await countPresent(client, key, probes);
    assert(expected < 0.01 * probes.length, key);
    assert(Math.abs(actual - expected) < 5 * Math.sqrt(expected + 1), `${key}: ${actual}`);
  }
  for (const key of DYNAMIC_VARIANTS) {
    assert.equal((await getField(key, "VARIANT")).split(":")[0], key);
  }
});

test("a new filter is empty and has its own settings, whatever was created before", async () => {
  const configs = ["classic", "simd"].flatMap((variant) =>
    [0.1, 0.01].flatMap((rate) => [50, 60, 70].map((capacity) => ({ variant, rate, capacity }))),
  );
  for (const { variant, rate, capacity } of configs) {
    const expected = buildFile([], "--variant", variant, "--fpr", `${rate}`, "-n", `${capacity}`);
    for (const key of ["first", "second"]) {
      await send("BF.RESERVE", key, rate, capacity, "VARIANT", variant);
      // From the capacity, which follows the key type, to the checksum.
      assert.deepEqual((await dumpFile(client, key)).subarray(160, -8), expected.subarray(160, -8));
      await client.bf.add(key, "a");
    }
    await client.del(["first", "second"]);
  }
});

test("a size past the limit is refused before it is allocated", async () => {
  const message = /exceeds bloomlab.max-filter-size=/;
  await assert.rejects(client.bf.reserve("huge", 0.01, 2 ** 30), { message });
  await assert.rejects(client.bf.insert("huge", "a", { CAPACITY: 2 ** 30 }), { message });
  for (const variant of DYNAMIC_VARIANTS) {
    await assert.rejects(send("BF.RESERVE", "huge", 0.01, 2 ** 36, "VARIANT", variant), {
      message,
    });
  }
  assert(Number(await getInfoField(client, "used_memory_peak")) < 100e6);

  await client.bf.reserve("large", 0.01, 100_000);
  await client.configSet("bloomlab.max-filter-size", "20kb");
  const [{ data }] = splitFile(await dumpFile(client, "large"), 100);
  await assert.rejects(client.bf.loadChunk("huge", 1, data), { message });
  assert.equal(await client.exists("huge"), 0);

  const items = makeItems(20_000);
  const replies = await send("BF.MADD", "f", ...items);
  assert.match(replies.pop().message, message);
  assert.equal(await countPresent(client, "f", items.slice(0, replies.length)), replies.length);
  assert((await dumpFile(client, "f")).length <= 20 * 1024);
  await client.configSet("bloomlab.max-filter-size", "1mb");
  await client.bf.mAdd("f", items);
  assert.equal(await countPresent(client, "f", items), items.length);
});

test("memory counts in MEMORY USAGE and maxmemory, and is all released", async () => {
  const getUsedMemory = async () => Number(await getInfoField(client, "used_memory"));
  const initialBytes = await getUsedMemory();
  await client.bf.reserve("f", 0.01, 10_000_000, { NONSCALING: true });
  const usage = await client.memoryUsage("f");
  assert(usage > 12e6 && usage < 17e6, `usage=${usage}`);
  assert(Math.abs((await getUsedMemory()) - initialBytes - usage) < 500_000);

  await client.copy("f", "copy");
  const chunks = splitFile(await dumpFile(client, "f"), 2);
  for (const { cursor, data } of [chunks[0], ...chunks]) {
    await client.bf.loadChunk("loaded", cursor, data);
  }
  await client.bf.loadChunk("partial", 1, chunks[0].data);
  for (const key of ["copy", "loaded", "partial"]) assert((await client.memoryUsage(key)) > 12e6);

  await client.configSet("maxmemory", "40mb");
  await assert.rejects(client.bf.add("f", "a"), { message: /^OOM/ });
  assert.equal(await client.bf.exists("f", "a"), false);
  await client.configSet("maxmemory", "0");
  await client.flushAll("SYNC");
  // The connection keeps the buffer of its largest command for a while.
  await waitUntil(async () => (await getUsedMemory()) < initialBytes + 1e6, "memory was released");
});

test("commands declare their keys and whether they write", async () => {
  for (const [flag, names] of Object.entries({
    write: ["reserve", "add", "madd", "insert", "loadchunk"],
    readonly: ["exists", "mexists", "card", "info", "scandump"],
  })) {
    for (const name of names) {
      const [[, , flags, ...keyRange]] = await send("COMMAND", "INFO", `bf.${name}`);
      assert(flags.includes(flag), name);
      assert.deepEqual(keyRange.slice(0, 3), [1, 1, 1]);
    }
  }
  await send("ACL", "SETUSER", "reader", "on", "nopass", "+@all", "%R~f");
  assert.equal(await send("ACL", "DRYRUN", "reader", "BF.EXISTS", "f", "a"), "OK");
  assert.match(await send("ACL", "DRYRUN", "reader", "BF.ADD", "f", "a"), /no permissions/);
});

test("only an add that changes the filter aborts a WATCH", async () => {
  const watcher = await server.connect();
  await client.bf.add("f", "a");
  await watcher.watch("f");
  await client.bf.add("f", "a");
  await watcher.multi().ping().exec();
  await watcher.watch("f");
  await client.bf.add("f", "b");
  await assert.rejects(watcher.multi().ping().exec(), /watched keys/);
});
