// Starts servers with the module on loopback, and holds what the tests of them share.
//
//   BLOOMLAB_BUILD   the build directory, with bloomlab and redis-module.so
//   REDIS_MODULE     another build of the module
//   REDIS_SERVER     the server's program; redis-server by default
//   REDIS_PRELOAD    a sanitizer's runtime, to preload into the server
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { createClient, RESP_TYPES } from "redis";

const BUILD = path.resolve(process.env.BLOOMLAB_BUILD ?? "build/gcc");
const MODULE = path.resolve(process.env.REDIS_MODULE ?? path.join(BUILD, "redis-module.so"));
const TIMEOUT_MS = 60_000;
export const HOST = "127.0.0.1";

/** @typedef {Awaited<ReturnType<Server["connect"]>>} Client */
/** @typedef {{ cursor: number, data: Buffer }} Chunk */

/**
 * @param {() => unknown} condition
 * @param {string} description
 */
export async function waitUntil(condition, description) {
  const deadline = performance.now() + TIMEOUT_MS;
  while (!(await condition())) {
    assert(performance.now() < deadline, `timeout before ${description}`);
    await setTimeout(20);
  }
}

export async function findFreePort() {
  await using listener = net.createServer().listen(0, HOST);
  await once(listener, "listening");
  return /** @type {net.AddressInfo} */ (listener.address()).port;
}

export class Server {
  directory = fs.mkdtempSync(path.join(os.tmpdir(), "bloomlab-redis-"));
  port = 0;
  log = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  /** @type {Promise<unknown[]> | undefined} */
  #exit;
  /** @type {{ destroy(): void }[]} */
  #clients = [];

  /** @param {Record<string, string | number>} settings */
  static async create(settings = {}) {
    const server = new Server();
    try {
      await server.start(settings);
    } catch (error) {
      await server.stop("SIGKILL");
      fs.rmSync(server.directory, { recursive: true });
      throw error;
    }
    return server;
  }

  /** @param {Record<string, string | number>} settings */
  async start(settings = {}) {
    this.port = await findFreePort();
    this.log = "";
    const options = Object.entries({
      bind: HOST,
      port: this.port,
      dir: this.directory,
      save: "",
      "enable-debug-command": "local",
      "repl-diskless-sync-delay": 0,
      loadmodule: MODULE,
      ...settings,
    }).flatMap(([name, value]) => [`--${name}`, String(value)]);
    const child = spawn(process.env.REDIS_SERVER ?? "redis-server", options, {
      // The server frees nothing at exit; a test of used_memory finds leaks.
      env: {
        ...process.env,
        LD_PRELOAD: process.env.REDIS_PRELOAD,
        ASAN_OPTIONS: "detect_leaks=0",
      },
    });
    this.#child = child;
    this.#exit = once(child, "close");
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => (this.log += data));
    }
    await waitUntil(() => {
      assert.equal(child.exitCode ?? child.signalCode, null, this.log);
      return /Ready to accept/.test(this.log);
    }, "the server started");
  }

  /** @param {2 | 3} protocol */
  async connect(protocol = 2) {
    const client = createClient({
      socket: { host: HOST, port: this.port, reconnectStrategy: false },
      RESP: protocol,
      commandOptions: { timeout: TIMEOUT_MS },
    });
    // A lost connection also rejects the pending commands.
    client.on("error", () => {});
    this.#clients.push(client);
    return await client.connect();
  }

  /**
   * @param {NodeJS.Signals} signal
   * @returns {Promise<unknown>} the exit status
   */
  async stop(signal) {
    for (const client of this.#clients.splice(0)) client.destroy();
    this.#child?.kill(signal);
    return (await this.#exit)?.[0];
  }

  async [Symbol.asyncDispose]() {
    const status = await this.stop("SIGTERM");
    fs.rmSync(this.directory, { recursive: true });
    assert.equal(status, 0, this.log);
    // Forked children crash, and replicas refuse commands, without a change of exit status.
    assert.doesNotMatch(this.log, /Sanitizer|runtime error|BUG REPORT|CRITICAL/);
  }
}

/**
 * Sends a command, and gives its reply with no conversion by the client.
 * @param {Client} client
 * @param {...(string | number | Buffer)} words
 * @returns {Promise<any>}
 */
export const sendCommand = (client, ...words) =>
  client.sendCommand(words.map((word) => (typeof word === "number" ? String(word) : word)));

/** @param {Client} client */
export const withBuffers = (client) =>
  /** @type {any} */ (client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }));

/**
 * @param {Client} client
 * @param {string} field
 */
export async function getInfoField(client, field) {
  return (await client.info()).match(new RegExp(`^${field}:(.*)\r`, "m"))?.[1];
}

/**
 * @param {number} count
 * @param {string} prefix
 */
export const makeItems = (count, prefix = "item") =>
  Array.from({ length: count }, (_, i) => `${prefix}:${i}`);

/**
 * @param {Pick<Client, "bf">} client
 * @param {string} key
 * @param {string[]} items
 */
export async function countPresent(client, key, items) {
  return (await client.bf.mExists(key, items)).filter(Boolean).length;
}

/**
 * @param {Client} client
 * @param {string} key
 * @returns {Promise<Chunk[]>}
 */
export async function dumpChunks(client, key) {
  const chunks = [];
  for (let cursor = 0; ;) {
    const { iterator, chunk } = await withBuffers(client).bf.scanDump(key, cursor);
    if (iterator === 0) return chunks;
    cursor = iterator;
    chunks.push({ cursor, data: chunk });
  }
}

/**
 * @param {Client} client
 * @param {string} key
 */
export const dumpFile = async (client, key) =>
  Buffer.concat((await dumpChunks(client, key)).map((chunk) => chunk.data));

/**
 * @param {Client} client
 * @param {string} key
 * @param {Chunk[]} chunks
 */
export async function loadChunks(client, key, chunks) {
  for (const { cursor, data } of chunks) await client.bf.loadChunk(key, cursor, data);
}

/**
 * @param {Buffer} file
 * @param {number} count
 * @returns {Chunk[]}
 */
export function splitFile(file, count) {
  const size = Math.ceil(file.length / count);
  return Array.from({ length: count }, (_, i) => ({
    cursor: i + 1,
    data: file.subarray(i * size, (i + 1) * size),
  }));
}

/**
 * @param {string[]} words
 * @param {string[]} lines the standard input
 */
export const runBloomlab = (words, lines = []) =>
  execFileSync(path.join(BUILD, "bloomlab"), words, {
    input: lines.map((line) => `${line}\n`).join(""),
    encoding: "utf8",
    stdio: "pipe",
  });

/**
 * The file that `bloomlab build` makes.
 * @param {string[]} lines
 * @param {...string} options
 */
export function buildFile(lines, ...options) {
  using directory = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "bloomlab-redis-"));
  const file = path.join(directory.path, "filter");
  runBloomlab(["build", "-o", file, ...options], lines);
  return fs.readFileSync(file);
}

export const STATIC_VARIANTS = ["fuse", "ribbon"];
export const DYNAMIC_VARIANTS = [
  "classic",
  "blocked",
  "simd",
  "counting",
  "cuckoo",
  "quotient",
  "scalable",
  "window",
];

/**
 * Makes a key for each variant, named after it, and a default filter that has grown.
 * @param {Client} client
 * @param {string[]} items
 */
export async function createEveryVariant(client, items) {
  for (const variant of DYNAMIC_VARIANTS) {
    await sendCommand(client, "BF.RESERVE", variant, 0.01, 2 * items.length, "VARIANT", variant);
    await client.bf.mAdd(variant, items);
  }
  for (const variant of STATIC_VARIANTS) {
    await client.bf.loadChunk(variant, 1, buildFile(items, "--variant", variant));
  }
  await client.bf.mAdd("grown", items);
  return [...DYNAMIC_VARIANTS, ...STATIC_VARIANTS, "grown"];
}

/**
 * What must be equal in two copies of these filters: their bytes and their item counts.
 * @param {Client} client
 * @param {string[]} keys
 */
export const takeSnapshot = (client, keys) =>
  Promise.all(
    keys.map(async (key) => ({
      itemCount: await client.bf.card(key),
      file: (await dumpFile(client, key)).toString("base64"),
    })),
  );
