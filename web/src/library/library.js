// The lessons' API: synchronous calls for small filters, and cached results from the worker.
import { Filter } from "./filter.js";

/** @import { experiments } from "./experiments.js" */
/** @import { FilterOptions } from "./filter.js" */
/** @import { Module } from "./module.js" */
/** @typedef {{ done: number, total: number }} Progress */

/**
 * @param {Module} module
 * @param {string} spec
 * @param {number} fpr
 */
const readSizePlan = (module, spec, fpr) =>
  module.readStruct(module.callWithSpec("lab_plan_size", spec, [fpr]), [
    "keys",
    "bitsPerKey",
    "boundBitsPerKey",
    "probes",
    "relativeError",
    "canAdd",
    "canRemove",
    "canMerge",
    "canGrow",
    "forgets",
  ]);

export class Library {
  #module;
  #worker;
  /** @type {Map<string, unknown>} */
  #results = new Map();
  /** @type {Set<string>} the jobs that the last render requested, in request order */
  #requested = new Set();
  /** @type {Map<string, ReturnType<typeof readSizePlan>>} */
  #sizePlans = new Map();
  /** @type {string | undefined} */
  #runningJob;

  /**
   * @param {Module} module
   * @param {Worker} worker
   * @param {() => void} onResult called when a result arrives
   */
  constructor(module, worker, onResult) {
    this.#module = module;
    this.#worker = worker;
    worker.onmessage = ({ data }) => {
      if (this.#runningJob) this.#results.set(this.#runningJob, data);
      this.#runningJob = undefined;
      onResult();
    };
  }

  /**
   * @param {string} spec
   * @param {number} bits
   * @param {FilterOptions} [options]
   */
  createFilter(spec, bits, options) {
    return new Filter(this.#module, spec, bits, options);
  }

  listVariantNames() {
    const names = [];
    for (let pointer; (pointer = this.#module.c.lab_get_variant_name(names.length));) {
      names.push(this.#module.readString(pointer));
    }
    return names;
  }

  /**
   * Cached, because every render of lesson 6 plans every variant.
   * @param {string} spec
   * @param {number} fpr
   */
  planSize(spec, fpr) {
    const key = `${spec} ${fpr}`;
    const plan = this.#sizePlans.get(key) ?? readSizePlan(this.#module, spec, fpr);
    this.#sizePlans.set(key, plan);
    return plan;
  }

  /** @param {{ spec: string, bits: number, keys: number }} settings */
  getModelFpr({ spec, bits, keys }) {
    return this.#module.withBuffer(spec, (text) =>
      this.#module.c.lab_get_model_fpr(text, bits, keys),
    );
  }

  /**
   * @param {number} keys
   * @param {number} keyBytes
   */
  getHashSetBytes(keys, keyBytes) {
    return this.#module.c.lab_get_hash_set_bytes(keys, keyBytes);
  }

  /**
   * An experiment's result, or undefined until it has run.
   * @template {keyof typeof experiments} Name
   * @param {Name} name
   * @param {Parameters<(typeof experiments)[Name]>[1]} settings
   */
  getResult(name, settings) {
    const job = JSON.stringify([name, settings]);
    this.#requested.add(job);
    return /** @type {ReturnType<(typeof experiments)[Name]> | undefined} */ (
      this.#results.get(job)
    );
  }

  /**
   * Call after each render. Only one job runs at a time, so a moved slider leaves no stale queue.
   * @returns {Progress} of the jobs that the render requested
   */
  startNextJob() {
    const pending = [...this.#requested].filter((job) => !this.#results.has(job));
    const total = this.#requested.size;
    this.#requested.clear();
    if (pending.length > 0 && !this.#runningJob) {
      this.#runningJob = pending[0];
      this.#worker.postMessage(JSON.parse(pending[0]));
    }
    return { done: total - pending.length, total };
  }
}
