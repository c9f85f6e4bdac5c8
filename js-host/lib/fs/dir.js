// `fs.Dir`, over a listing that was taken when it was opened.

const check = require('../internal/check');
const { coded } = require('../internal/errors');
const timers = require('../timers');

/**
 * Gives the outcome of `work` to a callback, or as a promise if there is none. That takes a turn of the loop, as a
 * request would.
 */
function later(work, callback) {
  if (callback === undefined) {
    return new Promise((resolve, reject) => later(work, (error, value) => (error ? reject(error) : resolve(value))));
  }
  check.func(callback, 'callback');
  try {
    const value = work();
    timers.setImmediate(callback, null, ...(value === undefined ? [] : [value]));
  } catch (error) {
    process.nextTick(callback, error);
  }
  return undefined;
}

class Dir {
  #path;
  /** Undefined once it is closed. */
  #entries;

  /** @param {any} path @param {object[]} entries */
  constructor(path, entries) {
    this.#path = path;
    this.#entries = entries.values();
  }

  /** @type {any} */
  get path() {
    return this.#path;
  }

  #whileOpen() {
    if (!this.#entries) throw coded(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries;
  }

  /** @type {() => object | null} */
  readSync() {
    return this.#whileOpen().next().value ?? null;
  }

  /** @type {() => void} */
  closeSync() {
    this.#whileOpen();
    this.#entries = undefined;
  }

  /** @type {(callback?: Function) => Promise<object | null> | undefined} */
  read(callback) {
    if (callback !== undefined) this.#whileOpen();
    return later(() => this.readSync(), callback);
  }

  /** @type {(callback?: Function) => Promise<void> | undefined} */
  close(callback) {
    return later(() => this.closeSync(), callback);
  }

  /** @type {() => AsyncGenerator<object>} */
  [Symbol.asyncIterator]() {
    return this.entries();
  }

  /** @type {() => AsyncGenerator<object>} */
  async *entries() {
    try {
      for (let entry; (entry = await this.read());) yield entry;
    } finally {
      this[Symbol.dispose]();
    }
  }

  /** @type {() => void} */
  [Symbol.dispose]() {
    this.#entries = undefined;
  }

  /** @type {() => Promise<void>} */
  async [Symbol.asyncDispose]() {
    this[Symbol.dispose]();
  }
}

module.exports = { Dir };
