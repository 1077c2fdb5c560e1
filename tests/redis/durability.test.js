// Restarts, replicas and a cluster.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { createCluster } from "redis";
import {
  buildFile,
  countPresent,
  createEveryVariant,
  dumpChunks,
  DYNAMIC_VARIANTS,
  findFreePort,
  getInfoField,
  HOST,
  loadChunks,
  makeItems,
  sendCommand,
  Server,
  splitFile,
  takeSnapshot,
  waitUntil,
} from "./servers.js";

const items = makeItems(2000);
const chunks = splitFile(buildFile(items), 5);
const LOW_LIMIT = { "bloomlab.max-filter-size": "1kb" };

/** Fills each filter until it refuses an item, for its capacity, the size limit or lack of a slot. */
async function addPastLimits(client) {
  await client.configSet("bloomlab.max-filter-size", "30kb");
  const moreItems = makeItems(20_000, "more");
  for (const key of [...DYNAMIC_VARIANTS, "grown"]) {
    await client.bf.add(key, "single");
    await client.bf.mAdd(key, items.slice(0, 100));
    const replies = await sendCommand(client, "BF.INSERT", key, "NOCREATE", "ITEMS", ...moreItems);
    if (key !== "window") assert.match(replies.at(-1).message, /is full|max-filter-size/, key);
  }
  // With the cursor of an empty filter's dump, this one runs out of slots before its capacity.
  await client.bf.reserve("empty", 0.01, 10);
  const [{ cursor }] = await dumpChunks(client, "empty");
  await client.bf.loadChunk("crowded", cursor, buildFile(items, "--variant", "cuckoo"));
  const replies = await sendCommand(client, "BF.MADD", "crowded", ...moreItems);
  assert.doesNotMatch(replies.at(-1).message, /non scaling/);
}

async function rewriteAof(client) {
  await client.bgRewriteAof();
  await waitUntil(
    async () => (await getInfoField(client, "aof_rewrite_in_progress")) === "0",
    "the AOF was rewritten",
  );
  assert.equal(await getInfoField(client, "aof_last_bgrewrite_status"), "ok");
}

const AOF = { appendonly: "yes", appendfsync: "no" };
for (const [name, settings, persist] of [
  ["an RDB file", {}, (client) => sendCommand(client, "SAVE")],
  ["the AOF", AOF, (client) => client.ping()],
  ["an AOF that was rewritten as RDB", AOF, rewriteAof],
  ["an AOF that was rewritten as commands", { ...AOF, "aof-use-rdb-preamble": "no" }, rewriteAof],
]) {
  test(`filters survive a kill through ${name}, even with a lower size limit`, async () => {
    await using server = await Server.create(settings);
    let client = await server.connect();
    const keys = [...(await createEveryVariant(client, items)), "large", "crowded"];
    await client.bf.insert("large", items, { CAPACITY: 10_000_000 });
    await loadChunks(client, "partial", chunks.slice(0, 3));
    await addPastLimits(client);
    const expected = await takeSnapshot(client, keys);
    await persist(client);

    await server.stop("SIGKILL");
    await server.start({ ...settings, ...LOW_LIMIT });
    client = await server.connect();
    assert.deepEqual(await takeSnapshot(client, keys), expected);
    await loadChunks(client, "partial", chunks.slice(3));
    assert.equal(await countPresent(client, "partial", items), items.length);
  });
}

for (const limit of ["1kb", "500mb"]) {
  test(`a replica with max-filter-size=${limit} has the primary's bytes`, async () => {
    await using primaryServer = await Server.create();
    await using replicaServer = await Server.create({ "bloomlab.max-filter-size": limit });
    const primary = await primaryServer.connect();
    const replica = await replicaServer.connect();
    const keys = [
      ...(await createEveryVariant(primary, items)),
      "partial",
      "reserved",
      "copied",
      "crowded",
    ];
    await loadChunks(primary, "partial", chunks.slice(0, 2));
    await replica.replicaOf(HOST, primaryServer.port);
    await waitUntil(
      async () => (await getInfoField(replica, "master_link_status")) === "up",
      "the replica was synchronized",
    );

    await loadChunks(primary, "partial", chunks.slice(2));
    await primary.bf.reserve("reserved", 0.001, 10_000);
    await primary.copy("cuckoo", "copied");
    await addPastLimits(primary);
    assert.equal(await primary.wait(1, 60_000), 1);
    assert.deepEqual(await takeSnapshot(replica, keys), await takeSnapshot(primary, keys));
    const getDigest = (client) => sendCommand(client, "DEBUG", "DIGEST");
    assert.equal(await getDigest(replica), await getDigest(primary));
    await assert.rejects(replica.bf.add("simd", "a"), /READONLY/);
  });
}

test("a cluster of three nodes routes commands, and moves filters when it is resharded", async () => {
  await using stack = new AsyncDisposableStack();
  const servers = [];
  while (servers.length < 3) {
    const settings = { "cluster-enabled": "yes", "cluster-port": await findFreePort() };
    servers.push(stack.use(await Server.create(settings)));
  }
  const addresses = servers.map(({ port }) => `${HOST}:${port}`);
  const nodes = await Promise.all(servers.map((server) => server.connect()));
  const manageCluster = (...words) =>
    promisify(execFile)("redis-cli", ["--cluster", ...words, "--cluster-yes"]);
  await manageCluster("create", ...addresses);
  for (const node of nodes) {
    await waitUntil(async () => /state:ok/.test(await node.clusterInfo()), "the cluster was up");
  }
  const cluster = createCluster({ rootNodes: [{ url: `redis://${addresses[0]}` }] });
  stack.adopt(await cluster.connect(), () => cluster.destroy());

  // The first key has slot 6, and the first node's lowest 7 slots will move.
  const keys = ["moved:1024", ...makeItems(12, "filter")];
  for (const key of keys) await cluster.bf.mAdd(key, items);
  for (const node of nodes) assert((await node.dbSize()) > 0);
  const expected = await takeSnapshot(nodes[0], keys.slice(0, 1));

  const [source, target] = await Promise.all(nodes.map((node) => node.clusterMyId()));
  const move = ["--cluster-from", source, "--cluster-to", target, "--cluster-slots", "7"];
  await manageCluster("reshard", addresses[0], ...move);
  assert.deepEqual(await takeSnapshot(nodes[1], keys.slice(0, 1)), expected);
  for (const key of keys) assert.equal(await countPresent(cluster, key, items), items.length);

  // Valkey also has atomic slot migration, which sends commands as an AOF rewrite does.
  if (await getInfoField(nodes[1], "valkey_version")) {
    await nodes[0].configSet(LOW_LIMIT);
    await sendCommand(nodes[1], "CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", 6, 6, "NODE", source);
    await waitUntil(() => nodes[0].exists(keys[0]).catch(() => false), "the slot moved back");
    assert.deepEqual(await takeSnapshot(nodes[0], keys.slice(0, 1)), expected);
  }
});
