// A client's request.

const { AsyncResource } = require('../async_hooks');
const { Buffer } = require('../buffer');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { AbortError, coded } = require('../internal/errors');
const net = require('../net');
const { URL, urlToHttpOptions } = require('../url');
const { Agent, connectOnce } = require('./agent');
const { Exchange } = require('./exchange');
const { validateHeaderName } = require('./fields');
const { connectionReset } = require('./incoming');
const { CLOSE, OutgoingMessage, STORE_HEAD, setFields, withSocket } = require('./outgoing');
const { refuseLenience } = require('./parser');

const USUALLY_WITHOUT_BODY = ['CONNECT', 'DELETE', 'GET', 'HEAD', 'OPTIONS', 'TRACE'];

function agentFor({ agent, createConnection }) {
  if (agent === false) return new Agent();
  return agent ?? (createConnection ? undefined : require('../http').globalAgent);
}

class ClientRequest extends adopting(OutgoingMessage) {
  #resource = new AsyncResource('HTTPCLIENTREQUEST');
  /** @type {any} */
  res = null;
  aborted = false;
  reusedSocket = false;

  /** @param {...any} args A URL, options and a callback, each of which may be left out. */
  constructor(...args) {
    super();
    const url = typeof args[0] === 'string' || args[0] instanceof URL ? urlToHttpOptions(new URL(args.shift())) : {};
    const options = { ...url, ...(typeof args[0] === 'object' && args[0]) };
    const agent = (this.agent = agentFor(options));
    const [expected, defaultPort] = [agent?.protocol ?? 'http:', options.defaultPort || agent?.defaultPort || 80];
    this.protocol = options.protocol || expected;
    if (agent && this.protocol !== expected)
      throw coded(
        TypeError,
        'ERR_INVALID_PROTOCOL',
        `Protocol "${this.protocol}" not supported. Expected "${expected}"`,
      );
    this.path = options.path || '/';
    if (/[^!-\xff]/.test(this.path))
      throw coded(TypeError, 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
    this.method = check.string(options.method || 'GET', 'options.method').toUpperCase();
    validateHeaderName(this.method, 'Method');
    options.host = this.host = check.string(options.hostname || options.host || 'localhost', 'options.host');
    options.port ||= defaultPort;
    [this.timeout, this.maxHeaderSize] = [options.timeout, options.maxHeaderSize];
    refuseLenience(options);
    this.joinDuplicateHeaders = options.joinDuplicateHeaders;
    this.useChunkedEncodingByDefault = !USUALLY_WITHOUT_BODY.includes(this.method);
    this.shouldKeepAlive = Boolean(agent && (agent.keepAlive || Number.isFinite(agent.maxSockets)));
    this.#setFields(options, Number(options.port) === defaultPort ? '' : `:${options.port}`);
    if (typeof args.at(-1) === 'function') this.once('response', args.at(-1));
    const { signal, ...place } = options;
    if (signal) {
      require('../events/helpers').onAbortUntilClose(this, signal, () => this.destroy(new AbortError(signal)));
    }
    if (agent) agent.addRequest(this, place);
    else connectOnce(place, { ...place, path: place.socketPath }, (error, socket) => this.onSocket(socket, error));
  }

  #setFields({ headers, setHost = true, auth }, port) {
    setFields(this, headers);
    if (setHost && !this.hasHeader('host'))
      this.setHeader('Host', (net.isIPv6(this.host) ? `[${this.host}]` : this.host) + port);
    if (auth && !this.hasHeader('authorization'))
      this.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
    if (this.hasHeader('expect')) this.flushHeaders();
  }

  _implicitHeader() {
    this[STORE_HEAD](`${this.method} ${this.path} HTTP/1.1`);
  }

  /** @type {(name: string | symbol, ...args: unknown[]) => boolean} */
  emit(name, ...args) {
    return this.#resource.runInAsyncScope(super.emit, this, name, ...args);
  }

  /** @type {(socket: any, error?: unknown) => void} */
  onSocket(socket, error) {
    // The socket may fail before the next tick.
    const noteError = (early) => (error ??= early);
    socket?.on('error', noteError);
    process.nextTick(() => {
      socket?.off('error', noteError);
      if (!error && !this.destroyed) return void new Exchange(this, socket, this.#resource);
      if (error || !this.aborted) this.emit('error', error ?? this.errored ?? connectionReset('socket hang up'));
      this[CLOSE]();
      return !error && this.agent && !socket.destroyed ? socket.emit('free') : socket?.destroy();
    });
  }

  /** @type {(error?: unknown) => this} */
  destroy(error) {
    if (this.destroyed) return this;
    [this.destroyed, this.errored] = [true, error];
    this.res?.resume();
    this.socket?.destroy(error);
    return this;
  }

  /** @type {() => void} */
  abort() {
    if (!this.aborted) process.nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  /** @type {(millis: number, callback?: Function) => this} */
  setTimeout(millis, callback) {
    if (this.res?.readableEnded) return this;
    this.timeout = millis;
    this.socket?.setTimeout(millis);
    return callback ? this.once('timeout', callback) : this;
  }

  /** @type {(noDelay?: boolean) => void} */
  setNoDelay(noDelay) {
    withSocket(this, (socket) => socket.setNoDelay(noDelay));
  }

  /** @type {(keepAlive?: boolean, initialDelay?: number) => void} */
  setSocketKeepAlive(keepAlive, initialDelay) {
    withSocket(this, (socket) => socket.setKeepAlive(keepAlive, initialDelay));
  }
}

module.exports = { ClientRequest: callable(ClientRequest) };
