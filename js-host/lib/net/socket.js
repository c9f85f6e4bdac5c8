// A connection, as a duplex stream over a handle of the loop.

const { Buffer } = require('../buffer');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded, invalidArgValue, notSupported } = require('../internal/errors');
const { attempt, callError, failureOf } = require('../internal/system_error');
const native = require('../native');
const { defineMembers } = require('../stream/base');
const { Duplex } = require('../stream/duplex');
const { revive } = require('../stream/lifecycle');
const { describeAddress } = require('./address');
const { Connecting, connectArguments } = require('./connecting');
const { IdleTimer } = require('./idle_timer');
const { sendChunk } = require('./send');
const { ENDS, socketFacts } = require('./socket_facts');

/** An option: a handle that is open already, or null for one that failed to open. */
const HANDLE = Symbol('handle');
/** An option: what to call when the socket is destroyed. */
const ON_DESTROY = Symbol('onDestroy');
/** A method: gives the handle for a child process to use, and leaves the reading to it until `resume`. */
const LEND = Symbol('lend');
/** A method: as `LEND`, but the loop lets go of the socket. Gives nothing if it may have read from it, or may write. */
const SET_ASIDE = Symbol('setAside');
/** A getter: whether the socket has been set aside, and not read since. */
const IS_ASIDE = Symbol('isAside');

/** The loop reads nothing from a new handle until this changes. */
const turnAndPhase = () => native.position().slice(0, 2).join();

const closedError = () => coded(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed');

function checkOptions(options) {
  for (const name of ['fd', 'onread', 'blockList']) {
    if (options[name] !== undefined) throw notSupported(`The option '${name}' of net.Socket`);
  }
  if (options.objectMode) throw invalidArgValue('options.objectMode', options.objectMode, 'is not supported');
}

class Socket extends adopting(Duplex) {
  #handle;
  /** In place of the handle, while a child process does the reading. */
  #aside;
  /** When a socket that is only for reading was opened. */
  #readOnlySince;
  /** @type {InstanceType<typeof Connecting> | undefined} */
  #connecting;
  /** Whether there is, or was to be, a handle. Its `close` event then belongs to the close phase. */
  #wasOpened = false;
  #addresses;
  #tally;
  #idleTimer;
  #onDestroy;
  #settings;
  #hasRef = true;
  #isReading = false;
  #peerHasEnded = false;
  #hasWriteFailed = false;
  /** Not counting those in the stream's queue. */
  #bytesTaken = 0;
  connecting = false;
  bytesRead = 0;
  /** @type {any} */
  server = null;

  /** @param {Record<string | symbol, any>} [options] */
  constructor(options) {
    options ??= {};
    checkOptions(options);
    const { allowHalfOpen = false, highWaterMark, readable, writable, signal } = options;
    super({ allowHalfOpen, highWaterMark, readable, writable, emitClose: false, decodeStrings: false });
    const { noDelay, keepAlive, keepAliveInitialDelay = 0 } = options;
    this.#settings = { noDelay, keepAlive, keepAliveInitialDelay };
    this.#onDestroy = options[ON_DESTROY];
    this.#wasOpened = HANDLE in options;
    this.connecting = options[HANDLE] === null;
    if (signal) require('../stream/finished').addAbortSignal(signal, this);
    if (!options[HANDLE]) return;
    if (writable === false) this.#readOnlySince = turnAndPhase();
    this.#attach(options[HANDLE], readable !== false);
    if (options.pauseOnConnect) this.pause();
    else if (readable !== false) this.read(0);
  }

  #attach(handle, isReadable) {
    this.#handle = handle;
    this.#addresses = native.addresses(handle)?.map(describeAddress);
    this.#tally ??= native.newTally(this.#addresses ? 'TCPSocketWrap' : 'PipeWrap');
    const onData = (bytes) => {
      this.bytesRead += bytes.byteLength;
      this.#idleTimer?.refresh();
      if (!this.push(Buffer.from(bytes))) this.#setReading(false);
    };
    const onEnd = () => {
      this.#peerHasEnded = true;
      this.push(null);
      this.read(0);
    };
    const onError = (failure) => {
      // Node learns of an error by reading only while it reads, and otherwise by writing.
      const isLeftToWrite = this.writableLength > 0 && (!this.#isReading || this.#peerHasEnded);
      if (!isReadable || isLeftToWrite || this.#hasWriteFailed || this.#handle !== handle) return;
      this.destroy(callError(failure, 'read'));
    };
    native.watchStream(handle, onData, onEnd, onError);
    this.#setReading(this.#isReading);
    const { noDelay, keepAlive, keepAliveInitialDelay } = this.#settings;
    if (noDelay) this.setNoDelay();
    if (keepAlive) this.setKeepAlive(true, keepAliveInitialDelay);
  }

  /** As in Node, a socket that is not being read does not hold the loop. */
  #setReading(isReading) {
    this.#isReading = isReading;
    if (this.#tally) native.setCounted(this.#tally, this.#hasRef);
    if (!this.#handle) return;
    native.setReading(this.#handle, isReading);
    native.refStream(this.#handle, isReading && this.#hasRef);
  }

  /** @type {(...args: any[]) => this} */
  connect(...args) {
    const [options, listener] = connectArguments(args);
    if (this.destroyed) this.#startAfresh();
    if (this.#handle || this.connecting) {
      const error = callError(failureOf(this.connecting ? 'EALREADY' : 'EISCONN'), 'connect');
      process.nextTick(() => this.destroy(error));
      return this;
    }
    this.#connecting = new Connecting(this, options, (error, handle) => this.#connected(error, handle));
    if (listener) this.once('connect', listener);
    for (const name of Object.keys(this.#settings)) this.#settings[name] = options[name] ?? this.#settings[name];
    this.#tally = native.newTally(options.path ? 'PipeWrap' : 'TCPSocketWrap');
    this.#wasOpened = this.connecting = true;
    this.#idleTimer?.refresh();
    return this;
  }

  #startAfresh() {
    this[revive]();
    this.#peerHasEnded = this.#hasWriteFailed = false;
    this.bytesRead = this.#bytesTaken = 0;
  }

  #connected(error, handle) {
    this.connecting = false;
    if (error) return void this.destroy(error);
    this.#attach(handle, true);
    this.#idleTimer?.refresh();
    this.emit('connect');
    this.emit('ready');
    if (!this.isPaused()) this.read(0);
  }

  [LEND]() {
    if (!this.#handle || !this.readable) return this.#handle;
    this.#setReading(false);
    this.pause().once('resume', () => this._read());
    return this.#handle;
  }

  [SET_ASIDE]() {
    if (!this.#handle || this.#readOnlySince !== turnAndPhase()) return this.#aside;
    this.#aside = attempt('spawn', () => native.setAside(this.#handle));
    this.#handle = this.#readOnlySince = undefined;
    this.#isReading = false;
    // So that the script's next read reaches `_read`.
    this.pause()._readableState.reading = false;
    return this.#aside;
  }

  get [IS_ASIDE]() {
    return this.#aside !== undefined;
  }

  _read() {
    if (this.#aside) {
      this.#attach(
        attempt('read', () => native.takeUp(this.#aside)),
        true,
      );
      this.#aside = undefined;
    }
    if (!this.#isReading) this.#setReading(true);
  }

  /** @type {(chunk: any, encoding?: any, callback?: any) => boolean} */
  write(chunk, encoding, callback) {
    if (!this.#peerHasEnded || !this.writableEnded || this.allowHalfOpen) return super.write(chunk, encoding, callback);
    const error = coded(Error, 'EPIPE', 'This socket has been ended by the other party');
    const done = [encoding, callback].find((arg) => typeof arg === 'function');
    if (done) process.nextTick(done, error);
    this.destroy(error);
    return false;
  }

  _write(chunk, encoding, done) {
    this.#bytesTaken += Buffer.byteLength(chunk, encoding);
    if (!this.connecting) return this.#send(chunk, encoding, done);
    const message = 'Socket closed before the connection was established';
    const refuse = () => done(coded(Error, 'ERR_SOCKET_CLOSED_BEFORE_CONNECTION', message));
    return this.once('close', refuse).once('connect', () => this.off('close', refuse).#send(chunk, encoding, done));
  }

  #send(chunk, encoding, done) {
    const handle = this.#handle;
    if (!handle) return done(closedError());
    const sent = (error) => {
      if (this.#handle === handle) this.#hasWriteFailed = Boolean(error);
      this.#idleTimer?.refresh();
      done(error?.code === 'ECONNRESET' && !this.readable ? callError(failureOf('EPIPE'), 'write') : error);
    };
    sendChunk((data) => (native.send(handle, data) > 0 ? handle : undefined), chunk, encoding, sent);
    return this.#idleTimer?.refresh();
  }

  _writev(chunks, done) {
    const bytes = chunks.map(({ chunk, encoding }) =>
      typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk,
    );
    this._write(Buffer.concat(bytes), 'buffer', done);
  }

  _final(done) {
    if (this.connecting) this.once('connect', () => this._final(done));
    else if (this.#handle) native.endStream(this.#handle, done);
    else done();
  }

  _destroy(error, done) {
    const [handle, tally] = [this.#handle, this.#tally];
    const emitClose = () => {
      if (tally) native.setCounted(tally, false);
      this.emit('close', Boolean(error));
    };
    this.#connecting?.abandon();
    this.#idleTimer?.clear();
    if (this.#aside) native.closeAside(this.#aside);
    this.#handle = this.#aside = this.#tally = this.#connecting = this.#idleTimer = undefined;
    this.connecting = this.#isReading = false;
    if (handle) native.closeStream(handle, emitClose);
    else if (this.#wasOpened) native.queueCloseCallback(emitClose);
    done(error);
    if (!this.#wasOpened) process.nextTick(() => this.emit('close'));
    this.#wasOpened = false;
    this.#onDestroy?.();
    this.#onDestroy = undefined;
  }

  /** @type {() => void} */
  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', () => this.destroy());
  }

  /** @type {() => this} */
  resetAndDestroy() {
    if (this.connecting) return this.once('connect', () => this.resetAndDestroy());
    if (!this.#handle) return this.destroy(closedError());
    if (!this.#addresses) throw coded(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
    native.reset(this.#handle);
    return this.destroy();
  }

  /** @type {(timeout: number, callback?: Function) => this} */
  setTimeout(timeout, callback) {
    if (this.destroyed) return this;
    if (callback !== undefined) check.func(callback, 'callback');
    const unsent = () => (this.#handle ? native.unsentBytes(this.#handle) : 0);
    const timer = new IdleTimer(timeout, unsent, () => this.emit('timeout'));
    this.#idleTimer?.clear();
    [this.timeout, this.#idleTimer] = [timeout, timer];
    return callback ? this[timeout === 0 ? 'off' : 'once']('timeout', callback) : this;
  }

  /** @type {(noDelay?: boolean) => this} */
  setNoDelay(noDelay = true) {
    this.#settings.noDelay = noDelay;
    if (this.#handle) native.setNoDelay(this.#handle, Boolean(noDelay));
    return this;
  }

  /** @type {(keepAlive?: boolean, initialDelay?: number) => this} */
  setKeepAlive(keepAlive = false, initialDelay = 0) {
    Object.assign(this.#settings, { keepAlive, keepAliveInitialDelay: initialDelay });
    const seconds = initialDelay >= 1000 ? (initialDelay / 1000) >>> 0 : 7200;
    if (this.#handle) native.setKeepAlive(this.#handle, keepAlive ? seconds : undefined);
    return this;
  }

  /** @type {() => this} */
  ref() {
    this.#hasRef = true;
    this.#setReading(this.#isReading);
    return this;
  }

  /** @type {() => this} */
  unref() {
    this.#hasRef = false;
    this.#setReading(this.#isReading);
    return this;
  }

  [ENDS]() {
    return this.#handle && this.#addresses;
  }

  /** @type {boolean} */
  get pending() {
    return !this.#handle;
  }

  /** @type {number} */
  get bytesWritten() {
    const add = (sum, { chunk, encoding }) => sum + Buffer.byteLength(chunk, encoding);
    return this.writableBuffer.reduce(add, this.#bytesTaken);
  }

  /** @type {number | undefined} */
  get bufferSize() {
    return this.#wasOpened ? this.writableLength : undefined;
  }
}
defineMembers(Socket, socketFacts);

module.exports = { HANDLE, IS_ASIDE, LEND, ON_DESTROY, SET_ASIDE, Socket: callable(Socket) };
