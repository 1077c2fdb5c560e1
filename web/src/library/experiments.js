// The experiments in web/module/. Each lists the fields of its C struct, in order.
import { DOUBLE_BYTES } from "./module.js";

/** @import { Module } from "./module.js" */

export const experiments = {
  /**
   * @param {Module} module
   * @param {{ spec: string, bits: number, keys: number, run: number }} settings
   */
  measureFpr(module, { spec, bits, keys, run }) {
    const result = module.callWithSpec("lab_measure_fpr", spec, [bits, keys, run]);
    return module.readStruct(result, [
      "probes",
      "falsePositives",
      "rate",
      "low",
      "high",
      "fill",
      "filters",
    ]);
  },

  /**
   * @param {Module} module
   * @param {{ spec: string, bits: number, keys: number, blockBits: number }} settings
   */
  measureBlocks(module, { spec, bits, keys, blockBits }) {
    const result = module.callWithSpec("lab_measure_blocks", spec, [bits, keys, blockBits]);
    const { count, ...totals } = module.readStruct(result, [
      "count",
      "probes",
      "topQuartileFraction",
    ]);
    const blocks = module.readStructArray(
      result + 3 * DOUBLE_BYTES,
      ["fill", "falsePositives"],
      count,
    );
    return { ...totals, blocks };
  },

  /**
   * @param {Module} module
   * @param {{ spec: string, fpr: number, hitRate: number }} settings
   */
  runWorkload(module, { spec, fpr, hitRate }) {
    const result = module.callWithSpec("lab_run_workload", spec, [fpr, hitRate]);
    return module.readStruct(result, [
      "lookups",
      "hits",
      "falsePositives",
      "saved",
      "falseFraction",
      "expectedFalseFraction",
      "storedKeys",
      "bytes",
    ]);
  },

  /**
   * @param {Module} module
   * @param {{ spec: string, fpr: number }} settings
   */
  measureSize(module, { spec, fpr }) {
    const result = module.callWithSpec("lab_measure_size", spec, [fpr]);
    return module.readStruct(result, ["probes", "falsePositives"]);
  },
};
