// Files as streams.

const { Buffer } = require('../buffer');
const fs = require('../fs');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded, invalidArgType, outOfRange } = require('../internal/errors');
const { defineMembers } = require('../stream/base');
const { addAbortSignal, finished } = require('../stream/finished');
const { LIFE } = require('../stream/lifecycle');
const { Readable } = require('../stream/readable');
const { Writable } = require('../stream/writable');
const arg = require('./arguments');
const { FileHandle } = require('./file_handle');

const destroyedError = () => coded(Error, 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');

/**
 * Checks what both kinds of stream take. That comes before a stream is made, as it would go on to open its file.
 * @param {any} path
 * @param {any} given
 * @param {{ flags: string, highWaterMark?: number }} defaults
 * @param {'read' | 'write'} transfer
 */
function settingsOf(path, given, defaults, transfer) {
  const options = arg.options(given, defaults);
  const { fd = null, start, autoClose = true } = options;
  if (fd !== null && typeof fd !== 'number' && !(fd instanceof FileHandle))
    throw invalidArgType('options.fd', 'of type number or an instance of FileHandle', fd);
  if (fd !== null) arg.fd(fd.fd ?? fd);
  if (start !== undefined) check.integer(start, 'start', 0);
  const calls = options.fs ?? fs;
  const flush = check.boolean(options.flush ?? false, 'options.flush');
  const sending = transfer === 'write' && !calls.write && calls.writev ? 'writev' : transfer;
  for (const name of [fd === null && 'open', sending, autoClose && 'close', flush && 'fsync']) {
    if (name) check.func(calls[name], `options.fs.${name}`);
  }
  const file = fd === null && {
    path: arg.path(path),
    flags: options.flags ?? defaults.flags,
    mode: options.mode ?? 0o666,
  };
  return { options, streamOptions: { ...options, autoDestroy: autoClose, signal: undefined }, calls, file };
}

/** The file under a stream of either kind, from its opening to its closing. */
class Source {
  #handle;
  #flushes;
  #wasAbortedAtOnce;
  /** While a call is in flight, what is to follow it in place of its callback. */
  #interruption;
  #isBusy = false;

  /** @param {any} stream @param {Record<string, any>} settings */
  constructor(stream, { options: { fd = null, start, flush, signal }, calls, file }) {
    this.stream = stream;
    /** Calls on the file. `options.fs` may replace them. */
    this.calls = calls;
    this.#flushes = flush;
    this.#wasAbortedAtOnce = signal?.aborted;
    if (fd instanceof FileHandle) this.#handle = fd.once('close', () => stream.close());
    Object.assign(stream, { fd: this.#handle?.fd ?? fd, ...file, start, pos: start });
  }

  open(done) {
    const { stream } = this;
    if (stream.fd !== null || this.#wasAbortedAtOnce) return done();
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
    const transferred = (error, count) => {
      this.#isBusy = false;
      if (!error && stream.pos !== undefined) stream.pos += count;
      if (!stream.destroyed) done(error, count);
      else if (name === 'write') done((error ??= destroyedError()));
      this.#interruption?.(name === 'write' ? error : undefined);
    };
    if (this.calls[name]) this.calls[name](stream.fd, bytes, 0, bytes.length, stream.pos, transferred);
    else this.calls.writev(stream.fd, [bytes], stream.pos, transferred);
  }

  close(cause, done) {
    const { fd } = this.stream;
    if (this.#isBusy) {
      this.#interruption = (error) => this.close(cause ?? error, done);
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

class ReadStream extends adopting(Readable) {
  #source;
  bytesRead = 0;

  /** @param {any} path @param {any} [given] */
  constructor(path, given) {
    const settings = settingsOf(path, given, { flags: 'r', highWaterMark: 64 * 1024 }, 'read');
    const { start = 0, end = Infinity, signal } = settings.options;
    if (end !== Infinity) check.integer(end, 'end', 0);
    if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
    super(settings.streamOptions);
    this.#source = new Source(this, settings);
    this.end = end;
    if (signal) addAbortSignal(signal, this);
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

class WriteStream extends adopting(Writable) {
  #source;
  bytesWritten = 0;

  /** @param {any} path @param {any} [given] */
  constructor(path, given) {
    const settings = settingsOf(path, given, { flags: 'w' }, 'write');
    const { encoding, signal } = settings.options;
    super({ ...settings.streamOptions, decodeStrings: true });
    this.#source = new Source(this, settings);
    if (encoding) this.setDefaultEncoding(encoding);
    if (signal) addAbortSignal(signal, this);
  }

  _construct(done) {
    this.#source.open(done);
  }

  _write(bytes, _, done) {
    this.#source.transfer('write', bytes, (error, count) => {
      if (error) return done(error);
      this.bytesWritten += count;
      return count < bytes.length ? this._write(bytes.subarray(count), _, done) : done();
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
    if (!this.autoClose) this.on('finish', () => this.destroy());
    return void this.end();
  }

  /** @type {() => void} */
  destroySoon() {
    this.end();
  }
}

/** @type {ThisType<any>} */
const sharedMembers = {
  get pending() {
    return this.fd === null;
  },
  get autoClose() {
    return this[LIFE].autoDestroy;
  },
  set autoClose(closesItself) {
    this[LIFE].autoDestroy = closesItself;
  },
};
defineMembers(ReadStream, sharedMembers);
defineMembers(WriteStream, sharedMembers);

module.exports = { ReadStream: callable(ReadStream), WriteStream: callable(WriteStream) };
