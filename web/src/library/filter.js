// A filter in the compiled library. Every method is a call into C.
import { DOUBLE_BYTES } from "./module.js";

/** @import { Module } from "./module.js" */
/** @typedef {string | number} Key a word, or an integer key */
/** @typedef {{ keys?: number, seed?: number }} FilterOptions it holds the integers below `keys` */

const BL_OK = 0;
const BL_MAX_POSITIONS = 64;

/** @param {Key} key */
const encodeKey = (key) =>
  typeof key === "string" ? key : new Uint8Array(BigUint64Array.of(BigInt(key)).buffer);

// Where a browser lacks Symbol.dispose, the bundler's `using` looks for this symbol instead.
/** @type {typeof Symbol.dispose} */
const dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

export class Filter {
  #module;
  #handle;

  /**
   * @param {Module} module
   * @param {string} spec
   * @param {number} bits
   * @param {FilterOptions} [options]
   */
  constructor(module, spec, bits, { keys = 0, seed = 0 } = {}) {
    this.#module = module;
    this.#handle = module.callWithSpec("lab_create_filter", spec, [bits, keys, seed]);
  }

  [dispose]() {
    this.#module.c.bl_free(this.#handle);
  }

  /**
   * @param {string} name of a C function that takes a filter and a key
   * @param {Key} key
   * @param {number[]} extraArguments
   */
  #callWithKey(name, key, ...extraArguments) {
    return this.#module.withBuffer(encodeKey(key), (pointer, length) =>
      this.#module.c[name](this.#handle, pointer, length, ...extraArguments),
    );
  }

  /**
   * @param {Key} key
   * @returns {boolean} whether the add succeeded
   */
  add(key) {
    return this.#callWithKey("bl_add", key) === BL_OK;
  }

  /** @param {Key} key */
  contains(key) {
    return this.#callWithKey("bl_contains", key) !== 0;
  }

  /**
   * @param {Key} key
   * @returns {boolean} false if it was certainly absent
   */
  remove(key) {
    return this.#callWithKey("bl_remove", key) === BL_OK;
  }

  /** @param {Key} key */
  clearBits(key) {
    this.#callWithKey("lab_clear_bits", key, this.#module.c.bl_table_bytes(this.#handle));
  }

  /** @param {Key} key */
  getPositions(key) {
    return this.#module.withBuffer(new Uint8Array(8 * BL_MAX_POSITIONS), (pointer) => {
      const count = this.#callWithKey("bl_positions", key, pointer);
      return Array.from(new BigUint64Array(this.#module.memory.buffer, pointer, count), Number);
    });
  }

  /**
   * For a fuse filter: an order of `words` in which each has a slot that no earlier one uses.
   * @param {string[]} words without spaces
   * @returns {{ word: string, slot: number }[] | undefined} undefined if there is no such order
   */
  peelWords(words) {
    const order = this.#callWithKey("lab_peel_words", words.join(" "));
    if (this.#module.readStruct(order, ["unpeeledCount"]).unpeeledCount > 0) return undefined;
    return this.#module
      .readStructArray(order + DOUBLE_BYTES, ["wordIndex", "slot"], words.length)
      .map(({ wordIndex, slot }) => ({ word: words[wordIndex], slot }));
  }

  /**
   * For a fuse filter: sets one of the key's slots so that the key is found.
   * @param {Key} key
   * @param {number} slot
   * @returns {number} the slot's new value
   */
  solveSlot(key, slot) {
    const table = this.#module.c.bl_table_bytes(this.#handle);
    return this.#callWithKey("lab_solve_slot", key, table, slot);
  }

  /** @param {number} probeCount the number of absent keys to look up */
  sampleFpr(probeCount) {
    return this.#module.c.lab_sample_fpr(this.#handle, probeCount);
  }

  /** The expected FPR, computed from the current table. */
  get fpr() {
    return this.#module.c.lab_get_current_fpr(this.#handle);
  }

  /**
   * A copy of the table's first cells.
   * @param {number} count
   * @param {1 | 4 | 8} [width] a cell's bits
   */
  getCells(count, width = 1) {
    const { c, memory } = this.#module;
    const table = new Uint8Array(
      memory.buffer,
      c.bl_table_bytes(this.#handle),
      c.bl_bytes(this.#handle),
    );
    const mask = (1 << width) - 1;
    return Array.from(
      { length: count },
      (_, i) => (table[(i * width) >> 3] >> ((i * width) & 7)) & mask,
    );
  }
}
