// An open file, with promises.

const EventEmitter = require('../events');
const { absent, coded } = require('../internal/errors');
const arg = require('./arguments');
const { operations, transfers } = require('./descriptors');
const { promiseForm } = require('./steps');
const wholeFiles = require('./whole_files');

/**
 * Whether data to write comes in chunks, as from an array or a stream.
 * @type {(data: any) => boolean}
 */
const isChunkSource = (data) =>
  typeof data === 'object' &&
  !ArrayBuffer.isView(data) &&
  Boolean(data?.[Symbol.iterator] ?? data?.[Symbol.asyncIterator]);

/** As in Node, the result has no prototype. */
function withBareResult(transfer) {
  const bare = function* (...args) {
    return Object.setPrototypeOf(yield* transfer(...args), null);
  };
  return Object.defineProperty(bare, 'name', { value: transfer.name });
}

const { fstat, ftruncate, fsync, fdatasync, fchmod, fchown, futimes } = operations;
const METHODS = {
  ...Object.fromEntries(Object.entries(transfers).map(([name, transfer]) => [name, withBareResult(transfer)])),
  readFile: wholeFiles.readFile,
  stat: fstat,
  truncate: ftruncate,
  sync: fsync,
  datasync: fdatasync,
  chmod: fchmod,
  chown: fchown,
  utimes: futimes,
};

class FileHandle extends EventEmitter {
  #fd;
  /** What `close` waits for. */
  #inFlight = new Set();
  #closing;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
  }

  static {
    for (const [name, operation] of Object.entries(METHODS)) {
      this.prototype[name] = function (...args) {
        return this.#run(operation, args);
      };
    }
    Object.assign(this.prototype, absent('FileHandle', ['readLines', 'readableWebStream']));
  }

  /** @type {number} */
  get fd() {
    return this.#fd;
  }

  async #run(operation, args) {
    if (this.#fd === -1) throw coded(Error, 'EBADF', 'file closed', { syscall: operation.name });
    const request = promiseForm(operation)(this.#fd, ...args);
    this.#inFlight.add(request);
    try {
      return await request;
    } finally {
      this.#inFlight.delete(request);
    }
  }

  /** @type {(data: any, options?: any) => Promise<void>} */
  async writeFile(data, options) {
    if (!isChunkSource(data)) return this.#run(wholeFiles.writeFile, [data, options]);
    const { signal } = arg.options(options);
    for await (const chunk of data) await this.#run(wholeFiles.writeFile, [chunk, options]);
    return arg.heed(signal);
  }

  /**
   * Where the data goes was decided when the file was opened.
   * @type {(data: any, options?: any) => Promise<void>}
   */
  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  /** @type {(options?: object) => any} */
  createReadStream(options) {
    return new (require('./streams').ReadStream)(undefined, { ...options, fd: this });
  }

  /** @type {(options?: object) => any} */
  createWriteStream(options) {
    return new (require('./streams').WriteStream)(undefined, { ...options, fd: this });
  }

  /** @type {() => Promise<void>} */
  close() {
    if (this.#closing) return this.#closing;
    const close = promiseForm(operations.close).bind(undefined, this.#fd);
    this.#fd = -1;
    this.#closing = Promise.allSettled(this.#inFlight).then(() => close());
    this.emit('close');
    return this.#closing;
  }

  /** @type {() => Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}

module.exports = { FileHandle, isChunkSource };
