// The WebAssembly instance, and marshalling of strings and structs to and from its memory.

export const DOUBLE_BYTES = 8;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

function rejectFileAccess() {
  throw new Error("unexpected WASI file call from the library");
}

/** libc's snprintf links these imports, but nothing calls them. */
export const IMPORTS = {
  wasi_snapshot_preview1: {
    fd_close: rejectFileAccess,
    fd_seek: rejectFileAccess,
    fd_write: rejectFileAccess,
  },
};

export class Module {
  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    /** The C functions, by name. Pointers are numbers. */
    this.c = /** @type {Record<string, (...args: number[]) => number>} */ (exports);
    this.c._initialize();
  }

  /**
   * Calls `callback` with a null-terminated copy of `data` in the module's memory.
   * @template T
   * @param {string | Uint8Array} data
   * @param {(pointer: number, length: number) => T} callback
   */
  withBuffer(data, callback) {
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    const pointer = this.c.calloc(bytes.length + 1, 1);
    if (pointer === 0) throw new Error(`cannot allocate ${bytes.length + 1} bytes`);
    try {
      new Uint8Array(this.memory.buffer).set(bytes, pointer);
      return callback(pointer, bytes.length);
    } finally {
      this.c.free(pointer);
    }
  }

  /**
   * Calls a function that takes a variant's spec and returns a pointer.
   * @param {string} name
   * @param {string} spec
   * @param {number[]} args
   */
  callWithSpec(name, spec, args) {
    const pointer = this.withBuffer(spec, (text) => this.c[name](text, ...args));
    if (pointer === 0)
      throw new Error(`${name}(${spec}): ${this.readString(this.c.bl_last_error())}`);
    return pointer;
  }

  /** @param {number} pointer to a C string */
  readString(pointer) {
    const bytes = new Uint8Array(this.memory.buffer, pointer);
    return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /**
   * Reads a C struct of doubles.
   * @template {string} Field
   * @param {number} pointer
   * @param {Field[]} fields
   */
  readStruct(pointer, fields) {
    const values = new Float64Array(this.memory.buffer, pointer, fields.length);
    const entries = fields.map((field, i) => [field, values[i]]);
    return /** @type {Record<Field, number>} */ (Object.fromEntries(entries));
  }

  /**
   * @template {string} Field
   * @param {number} pointer
   * @param {Field[]} fields
   * @param {number} length
   */
  readStructArray(pointer, fields, length) {
    const stride = fields.length * DOUBLE_BYTES;
    return Array.from({ length }, (_, i) => this.readStruct(pointer + i * stride, fields));
  }
}
