// Files as streams.

const { Buffer } = require('../buffer');
const fs = require('../fs');
const check = require('../internal/check');
const { invalidArgType, outOfRange } = require('../internal/errors');
const { finished } = require('../stream/finished');
const { LIFE } = require('../stream/lifecycle');
const { Readable } = require('../stream/readable');
const { Writable } = require('../stream/writable');
const arg = require('./arguments');
const { FileHandle } = require('./file_handle');

/** The file under a stream of either kind, from its opening to its closing. */
class Source {
  #handle;
  #flushes;
  /** Calls on the file. `options.fs` may replace them. */
  calls;
  /** While a call is in flight, what is to follow it in place of its callback. */
  #interruption;
  #isBusy = false;

  constructor(stream, path, options, flags) {
    this.stream = stream;
    this.calls = options.fs ?? fs;
    this.#flushes = check.boolean(options.flush ?? false, 'options.flush');
    const { fd = null, start } = options;
    if (fd instanceof FileHandle) this.#handle = fd.once('close', () => stream.close());
    else if (fd !== null && typeof fd !== 'number')
      throw invalidArgType('options.fd', 'of type number or an instance of FileHandle', fd);
    stream.fd = this.#handle?.fd ?? fd;
    if (fd === null)
      Object.assign(stream, { path: arg.path(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
    stream.start = stream.pos = start === undefined ? undefined : check.integer(start, 'start', 0);
  }

  open(done) {
    const { stream } = this;
    if (stream.fd !== null) return done();
    return this.calls.open(stream.path, stream.flags, stream.mode, (error, fd) => {
      if (error) return done(error);
      stream.fd = fd;
      done();
      stream.emit('open', fd);
      return stream.emit('ready');
    });
  }

  /** Reads or writes at the stream's position, and moves that on. */
  transfer(name, bytes, done) {
    const { stream } = this;
    this.#isBusy = true;
    this.calls[name](stream.fd, bytes, 0, bytes.length, stream.pos, (error, count) => {
      this.#isBusy = false;
      if (!error && stream.pos !== undefined) stream.pos += count;
      if (name === 'write' || !stream.destroyed) done(error, count);
      this.#interruption?.();
    });
  }

  close(cause, done) {
    const { fd } = this.stream;
    if (this.#isBusy) {
      this.#interruption = () => this.close(cause, done);
      return;
    }
    this.#interruption = undefined;
    this.stream.fd = null;
    const finish = (error) => done(error ?? cause);
    const release = (earlier) => {
      if (this.#handle) this.#handle.close().then(() => finish(earlier), finish);
      else this.calls.close(fd, (error) => finish(earlier ?? error));
    };
    if (fd === null) done(cause);
    else if (this.#flushes) this.calls.fsync(fd, release);
    else release();
  }
}

class ReadStream extends Readable {
  #source;
  bytesRead = 0;

  /** @param {any} path @param {any} [given] */
  constructor(path, given) {
    const options = arg.options(given, { highWaterMark: 64 * 1024 });
    if (options.fd === undefined || options.fd === null) arg.path(path);
    super({ ...options, autoDestroy: options.autoClose ?? true });
    this.#source = new Source(this, path, options, 'r');
    const { start = 0, end = Infinity } = options;
    this.end = end === Infinity ? end : check.integer(end, 'end', 0);
    if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  }

  /** @type {boolean} */
  get pending() {
    return this.fd === null;
  }

  _construct(done) {
    this.#source.open(done);
  }

  _read(wanted) {
    const size = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (size <= 0) return this.push(null);
    const buffer = Buffer.allocUnsafe(size);
    return this.#source.transfer('read', buffer, (error, count) => {
      if (error) return this[LIFE].fail(error);
      this.bytesRead += count;
      return this.push(count === 0 ? null : count === size ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
  }

  _destroy(error, done) {
    this.#source.close(error, done);
  }

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (typeof callback === 'function') finished(this, callback);
    this.destroy();
  }
}

class WriteStream extends Writable {
  #source;
  #closesItself;
  bytesWritten = 0;

  /** @param {any} path @param {any} [given] */
  constructor(path, given) {
    const options = arg.options(given);
    if (options.fd === undefined || options.fd === null) arg.path(path);
    super({ ...options, decodeStrings: true, autoDestroy: options.autoClose ?? true });
    this.#source = new Source(this, path, options, 'w');
    this.#closesItself = options.autoClose ?? true;
    if (options.encoding) this.setDefaultEncoding(options.encoding);
  }

  /** @type {boolean} */
  get pending() {
    return this.fd === null;
  }

  _construct(done) {
    this.#source.open(done);
  }

  _write(bytes, _, done) {
    this.#source.transfer('write', bytes, (error, count) => {
      if (error) return done(error);
      this.bytesWritten += count;
      return count < bytes.length && !this.destroyed ? this._write(bytes.subarray(count), _, done) : done();
    });
  }

  _writev(chunks, done) {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), 'buffer', done);
  }

  _destroy(error, done) {
    this.#source.close(error, done);
  }

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.on('close', callback);
    if (!this.#closesItself) this.on('finish', () => this.destroy());
    return void this.end();
  }
}

module.exports = { ReadStream, WriteStream };
