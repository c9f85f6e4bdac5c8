// `fs.Dir`, over a listing that was taken when it was opened.

const check = require('../internal/check');
const { coded } = require('../internal/errors');

/** Gives the outcome of `work` to a callback, or as a promise if there is none. */
function later(work, callback) {
  if (callback === undefined) return Promise.try(work);
  process.nextTick(check.func(callback, 'callback'), null, work());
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
    return later(() => this.readSync(), callback);
  }

  /** @type {(callback?: Function) => Promise<void> | undefined} */
  close(callback) {
    return later(() => this.closeSync(), callback);
  }

  /** @type {() => AsyncGenerator<object>} */
  async *[Symbol.asyncIterator]() {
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
