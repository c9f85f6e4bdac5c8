// A server for TCP or Unix sockets.

const EventEmitter = require('../events');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded, invalidArgValue, notSupported } = require('../internal/errors');
const { asFailure, codeOf, failureOf, listenError } = require('../internal/system_error');
const native = require('../native');
const { checkPort, describeAddress, lookup } = require('./address');
const { connectArguments } = require('./connecting');
const { HANDLE, ON_DESTROY, Socket } = require('./socket');

const DEFAULT_BACKLOG = 511;

class Server extends adopting(EventEmitter) {
  #options;
  #handle;
  #tally;
  #path;
  #connections = 0;
  #hasRef = true;
  /** Counts calls of `listen` and `close`, so that a lookup can tell that it has been overtaken. */
  #generation = 0;
  /** @type {number | undefined} */
  maxConnections;

  /** @param {any} [options] @param {any} [listener] */
  constructor(options, listener) {
    super();
    if (typeof options === 'function') [options, listener] = [{}, options];
    const { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark, blockList } =
      check.object(options ?? {}, 'options');
    if (blockList) throw notSupported("The option 'blockList' of net.Server");
    check.number(highWaterMark ?? 0, 'options.highWaterMark');
    check.number(keepAliveInitialDelay ?? 0, 'options.keepAliveInitialDelay');
    this.#options = { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark };
    if (typeof listener === 'function') this.on('connection', listener);
  }

  /** @type {boolean} */
  get listening() {
    return this.#handle !== undefined;
  }

  /** @type {(...args: any[]) => this} */
  listen(...args) {
    const [options, listener] = connectArguments(args);
    if (this.#handle)
      throw coded(Error, 'ERR_SERVER_ALREADY_LISTEN', 'Listen method has been called more than once without closing.');
    if ('fd' in options || 'handle' in options) throw notSupported('Listening on a descriptor or a handle');
    const { path, host, signal } = options;
    const port = 'port' in options && !path ? checkPort(options.port ?? 0, 'options.port') : undefined;
    if (port === undefined && typeof path !== 'string')
      throw invalidArgValue('options', options, 'must have the property "port" or "path"');
    if (listener) this.once('listening', listener);
    if (check.signal(signal, 'options.signal')) {
      require('../events/helpers').onAbortUntilClose(this, signal, () => this.close());
    }
    const backlog = options.backlog ?? args.slice(1).find((arg) => typeof arg === 'number') ?? DEFAULT_BACKLOG;
    const binding = {
      backlog: backlog >>> 0,
      ipv6Only: Boolean(options.ipv6Only),
      reusePort: Boolean(options.reusePort),
      reuseAddress: true,
    };
    const generation = ++this.#generation;
    if (port === undefined) this.#onPath(path, options);
    else if (!host) this.#onPort(['::', '0.0.0.0'], port, binding);
    else {
      lookup(host, {}, (error, addresses) => {
        if (generation !== this.#generation) return;
        if (error) this.emit('error', error);
        else this.#onPort(addresses.slice(0, 1), port, binding);
      });
    }
    return this;
  }

  #accept = (failure, handle) => {
    // As in Node, this is no error of the server's. The loop tries again, when there may be descriptors to spare.
    if (failure) return false;
    if (this.#connections >= (this.maxConnections ?? Infinity)) return this.#drop(handle);
    const onDestroy = () => {
      this.#connections--;
      this.#closeIfDrained();
    };
    this.#connections++;
    const socket = new Socket({ ...this.#options, [HANDLE]: handle, [ON_DESTROY]: onDestroy });
    socket.server = this;
    return this.emit('connection', socket);
  };

  [EventEmitter.captureRejectionSymbol](error, event, socket) {
    if (event === 'connection') socket.destroy(error);
    else this.emit('error', error);
  }

  #drop(handle) {
    const [local, remote] = native.addresses(handle)?.map(describeAddress) ?? [];
    const named = (side, { address, port, family }) => ({
      [`${side}Address`]: address,
      [`${side}Port`]: port,
      [`${side}Family`]: family,
    });
    native.closeStream(handle, () => {});
    this.emit('drop', local && { ...named('local', local), ...named('remote', remote) });
  }

  /** @type {(path: string, options: Record<string, any>) => void} */
  #onPath(path, { readableAll, writableAll }) {
    try {
      this.#opened(native.listenUnix(path, this.#accept), path);
    } catch (thrown) {
      // As in Node, a directory that is missing counts as one that may not be used.
      const failure = codeOf(asFailure(thrown)) === 'ENOENT' ? failureOf('EACCES') : thrown;
      this.#failed(listenError(failure, path, -1));
      return;
    }
    if ((!readableAll && !writableAll) || path.startsWith('\0')) return;
    const fs = require('../fs');
    fs.chmodSync(path, fs.statSync(path).mode | (readableAll ? 0o444 : 0) | (writableAll ? 0o222 : 0));
  }

  /** The next address is for a machine that lacks the first one's family. */
  #onPort(addresses, port, binding) {
    const [address, fallback] = addresses;
    try {
      this.#opened(native.listenTcp([address, port], binding, this.#accept));
    } catch (thrown) {
      const lacksFamily = ['EAFNOSUPPORT', 'EADDRNOTAVAIL'].includes(codeOf(asFailure(thrown)));
      if (fallback && lacksFamily) this.#onPort([fallback], port, binding);
      else this.#failed(listenError(thrown, address, port));
    }
  }

  #opened(handle, path) {
    [this.#handle, this.#path] = [handle, path];
    this.#tally = native.newTally(path ? 'PipeWrap' : 'TCPServerWrap');
    this.#setRef(this.#hasRef);
    process.nextTick(() => this.#handle && this.emit('listening'));
  }

  #failed(error) {
    process.nextTick(() => this.emit('error', error));
  }

  #closeIfDrained() {
    if (!this.#handle && this.#connections === 0) process.nextTick(() => this.emit('close'));
  }

  /** @type {(callback?: (error?: Error) => void) => this} */
  close(callback) {
    const handle = this.#handle;
    const notRunning = () => callback(coded(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.'));
    if (typeof callback === 'function') this.once('close', handle ? callback : notRunning);
    this.#generation++;
    this.#handle = undefined;
    if (handle) {
      const tally = this.#tally;
      native.closeListener(handle);
      // As in Node, a handle that is closing earns the loop one more turn.
      native.queueCloseCallback(() => native.setCounted(tally, false));
    }
    this.#closeIfDrained();
    return this;
  }

  /** @type {() => Promise<void>} */
  async [Symbol.asyncDispose]() {
    if (this.#handle) await new Promise((resolve) => this.close(resolve));
  }

  /** @type {() => { address: string, family: string, port: number } | string | null} */
  address() {
    return this.#path ?? (this.#handle ? describeAddress(native.listenerAddress(this.#handle)) : null);
  }

  /** @type {(callback: (error: null, count: number) => void) => this} */
  getConnections(callback) {
    process.nextTick(callback, null, this.#connections);
    return this;
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef;
    if (!this.#handle) return this;
    native.refListener(this.#handle, hasRef);
    native.setCounted(this.#tally, hasRef);
    return this;
  }

  /** @type {() => this} */
  ref() {
    return this.#setRef(true);
  }

  /** @type {() => this} */
  unref() {
    return this.#setRef(false);
  }
}

module.exports = { Server: callable(Server) };
