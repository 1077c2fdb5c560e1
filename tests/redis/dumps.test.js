import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, beforeEach, test } from "node:test";
import {
  buildFile,
  countPresent,
  createEveryVariant,
  dumpChunks,
  dumpFile,
  loadChunks,
  makeItems,
  runBloomlab,
  sendCommand,
  Server,
  splitFile,
  STATIC_VARIANTS,
  takeSnapshot,
  withBuffers,
} from "./servers.js";

const server = await Server.create();
after(() => server[Symbol.asyncDispose]());
const client = await server.connect();
const items = makeItems(2000);
beforeEach(() => client.flushAll());

test("SCANDUMP, DUMP and COPY give equal, independent filters", async () => {
  for (const key of await createEveryVariant(client, items)) {
    const [expected] = await takeSnapshot(client, [key]);
    const copies = ["loaded", "restored", "copied"];
    await loadChunks(client, "loaded", await dumpChunks(client, key));
    await client.restore("restored", 0, await withBuffers(client).dump(key));
    await client.copy(key, "copied");
    await client.del(key);
    assert.deepEqual(await takeSnapshot(client, copies), [expected, expected, expected], key);
    await client.del(copies);
  }
});

test("a dump is the file that bloomlab builds and reads", async () => {
  await sendCommand(client, "BF.RESERVE", "f", 0.001, 5000, "VARIANT", "classic");
  await client.bf.mAdd("f", items);
  const file = await dumpFile(client, "f");
  const options = ["--variant", "classic", "--fpr", "0.001", "-n", "5000"];
  // The command also records a key type, so only the tables are equal.
  assert.deepEqual(file.subarray(256, -8), buildFile(items, ...options).subarray(256, -8));
  const filePath = path.join(server.directory, "dumped.bloom");
  fs.writeFileSync(filePath, file);
  assert.match(runBloomlab(["info", filePath]), /classic:k=10/);
  assert.deepEqual(runBloomlab(["query", filePath], items).trim().split("\n"), items);
});

test("a file that was built offline keeps its items, and takes more unless it is static", async () => {
  await loadChunks(client, "f", splitFile(buildFile(items, "-n", "3000"), 3));
  assert.equal(await countPresent(client, "f", items), items.length);
  assert(Math.abs((await client.bf.card("f")) - items.length) < 100);
  const replies = await sendCommand(client, "BF.MADD", "f", ...makeItems(2000, "more"));
  assert.match(replies.at(-1).message, /is full/);
  assert.equal(await client.bf.card("f"), 3000);
  for (const variant of STATIC_VARIANTS) {
    await client.bf.loadChunk(variant, 1, buildFile(items, "--variant", variant));
    await assert.rejects(client.bf.add(variant, "a"), /static/);
  }
});

test("a large dump has chunks of at most 16 MiB, all of one revision", async () => {
  await client.bf.reserve("f", 0.01, 27_000_000, { NONSCALING: true });
  await client.bf.mAdd("f", items);
  const chunks = await dumpChunks(client, "f");
  assert.deepEqual(
    chunks.map(({ data }) => Math.sign(data.length - 2 ** 24)),
    [0, 0, -1],
  );
  await loadChunks(client, "loaded", chunks);
  assert.equal(await countPresent(client, "loaded", items), items.length);
  assert.equal(await client.bf.card("loaded"), items.length);

  await client.bf.add("f", items[0]);
  await client.bf.scanDump("f", chunks[1].cursor);
  await client.bf.mAdd("f", makeItems(100, "more"));
  await assert.rejects(client.bf.scanDump("f", chunks[1].cursor), /has changed/);
  assert.equal((await client.bf.scanDump("f", chunks[2].cursor)).iterator, 0);
  const mixed = [chunks[0], ...(await dumpChunks(client, "f")).slice(1)];
  await assert.rejects(loadChunks(client, "mixed", mixed), /checksum/);
});

test("damaged, missing and reordered chunks leave no filter that answers", async () => {
  const [first, second, third, last] = splitFile(buildFile(items), 4);
  const withData = (chunk, data) => ({ ...chunk, data });
  const flipBit = (chunk, offset) =>
    withData(
      chunk,
      chunk.data.map((b, i) => b ^ (i === offset)),
    );
  for (const [chunks, message] of [
    [[first, third], /expected chunk 2/],
    [[first, second, second], /expected chunk 3/],
    [[first, withData(second, third.data), withData(third, second.data), last], /checksum/],
    [[first, flipBit(second, 9), third, last], /checksum/],
    [[flipBit(first, 12), second, third, last], /checksum/],
    [[first, second, third, withData(last, Buffer.concat([last.data, last.data]))], /damaged/],
  ]) {
    await assert.rejects(loadChunks(client, "f", chunks), message);
    await assert.rejects(client.bf.exists("f", items[0]), /incomplete/);
    await assert.rejects(client.bf.add("f", "a"), /incomplete/);
    await assert.rejects(client.bf.scanDump("f", 0), /incomplete/);
    await assert.rejects(client.copy("f", "copy"));
  }
  await loadChunks(client, "f", [last]);
  await assert.rejects(loadChunks(client, "f", [first]), /item exists/);
  assert.equal(await countPresent(client, "f", items), items.length);

  const [whole] = await dumpChunks(client, "f");
  for (const [chunk, message] of [
    [second, /expected chunk 1/],
    [withData(first, first.data.subarray(0, 20)), /must hold the header/],
    [withData(whole, whole.data.subarray(0, -1)), /damaged/],
    [flipBit(first, 23), /max-filter-size/],
  ]) {
    await assert.rejects(loadChunks(client, "missing", [chunk]), message);
  }
  assert.equal(await client.exists("missing"), 0);
});

test("every flipped byte of a dump is an error", async () => {
  await client.bf.mAdd("f", makeItems(150));
  const [{ cursor, data }] = await dumpChunks(client, "f");
  const loadDamaged = (offset) =>
    client.bf.loadChunk(
      "damaged",
      cursor,
      Buffer.from(data).fill(~data[offset], offset, offset + 1),
    );
  await Promise.all([...data.keys()].map((offset) => assert.rejects(loadDamaged(offset), /ERR/)));
  assert.equal(await client.exists("damaged"), 0);
});

test("RedisBloom's dumps and Parquet filters are refused by name", async () => {
  // RedisBloom's first chunk: item count, filter count, options, expansion, then each filter.
  const header = Buffer.alloc(20 + 53);
  [1, 0, 1, 5, 2].forEach((word, i) => header.writeUInt32LE(word, 4 * i));
  await assert.rejects(client.bf.loadChunk("f", 1, header), /RedisBloom/);
  const parquet = buildFile(items, "--format", "parquet");
  await assert.rejects(client.bf.loadChunk("f", 1, parquet), /Parquet/);
});

test("RESTORE of a damaged payload fails, or gives a filter with every item", async (t) => {
  const fewItems = makeItems(150);
  await client.bf.mAdd("f", fewItems);
  const payload = await withBuffers(client).dump("f");
  t.after(() => sendCommand(client, "DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 0));
  await sendCommand(client, "DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1);
  // The server's own fields: a type and a module ID at the start, a version and a CRC at the end.
  const footer = payload.subarray(-10);
  let errorCount = 0;
  for (let offset = 10; offset < payload.length - footer.length; offset++) {
    const flipped = payload.map((byte, i) => byte ^ (i === offset));
    for (const damaged of [flipped, Buffer.concat([payload.subarray(0, offset), footer])]) {
      await client.restore("restored", 0, damaged, { REPLACE: true }).then(
        async () => assert.equal(await countPresent(client, "restored", fewItems), 150),
        (error) => (errorCount += /Bad data format/.test(error.message)),
      );
    }
  }
  assert(errorCount > payload.length);
});

test("RESTORE respects the size limit", async (t) => {
  await client.bf.reserve("f", 0.01, 100_000);
  const payload = await withBuffers(client).dump("f");
  t.after(() => client.configSet("bloomlab.max-filter-size", "500mb"));
  await client.configSet("bloomlab.max-filter-size", "20kb");
  await assert.rejects(client.restore("restored", 0, payload), /Bad data format/);
  assert.equal(await client.exists("restored"), 0);
});

for (const [keyType, { built, present, invalid }] of Object.entries({
  lowercase: { built: ["Ann@Example.COM", "É"], present: ["ANN@example.com", "É"], invalid: [] },
  hex: { built: ["00fF7a", "AB"], present: ["00Ff7A", "ab"], invalid: ["abc", "zz", "0x", ""] },
  u64: {
    built: ["0", "18446744073709551615", "7"],
    present: ["0", "18446744073709551615", "007"],
    invalid: ["-1", "18446744073709551616", "", " 7", "7\0", "+7"],
  },
  i64: {
    built: ["-9223372036854775808", "5"],
    present: ["-9223372036854775808", "5"],
    invalid: ["9223372036854775808", "-", "5.0"],
  },
  i32: {
    built: ["-2147483648", "2147483647"],
    present: ["-2147483648", "2147483647"],
    invalid: ["2147483648", "-2147483649"],
  },
})) {
  test(`items are converted for a filter with --key-type ${keyType}`, async () => {
    const options = ["--key-type", keyType, "-n", "100", "--fpr", "1e-6"];
    await client.bf.loadChunk("f", 1, buildFile(built, ...options));
    assert.equal(await countPresent(client, "f", [...present, "1234"]), present.length);
    for (const item of invalid) {
      const message = `ERR item 2 is not a value of the filter's key type, ${keyType}`;
      await assert.rejects(client.bf.mExists("f", ["1234", item]), { message });
      await assert.rejects(client.bf.mAdd("f", ["1234", item]), { message });
    }
    assert.equal(await client.bf.add("f", "1234"), true);
    assert.deepEqual(await dumpFile(client, "f"), buildFile([...built, "1234"], ...options));
  });
}
