// An HTTP/1 server.

const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded } = require('../internal/errors');
const net = require('../net');
const { performance } = require('../perf_hooks');
const timers = require('../timers');
const { Connection } = require('./connection');
const { IncomingMessage } = require('./incoming');
const { refuseLenience } = require('./parser');
const { ServerResponse } = require('./response');

const LIMITS = {
  requestTimeout: 300_000,
  headersTimeout: 60_000,
  keepAliveTimeout: 5000,
  keepAliveTimeoutBuffer: 1000,
  connectionsCheckingInterval: 30_000,
  maxHeaderSize: 0,
};

class Server extends adopting(net.Server) {
  /** @type {Set<InstanceType<typeof Connection>>} */
  #connections = new Set();
  #checker;
  timeout = 0;
  httpAllowHalfOpen = false;
  maxRequestsPerSocket = 0;
  /** @type {number | null} */
  maxHeadersCount = null;

  /** @param {any} [options] @param {Function} [listener] */
  constructor(options, listener) {
    if (typeof options === 'function') [options, listener] = [{}, options];
    super({ noDelay: true, ...check.object((options ??= {}), 'options'), allowHalfOpen: true });
    for (const [name, usual] of Object.entries(LIMITS)) this[name] = check.integer(options[name] ?? usual, name, 0);
    if (this.requestTimeout > 0) this.headersTimeout = Math.min(this.headersTimeout, this.requestTimeout);
    this.requireHostHeader = options.requireHostHeader ?? true;
    refuseLenience(options);
    this.joinDuplicateHeaders = Boolean(options.joinDuplicateHeaders);
    /** @type {(request: any) => boolean} */
    this.shouldUpgradeCallback = options.shouldUpgradeCallback ?? (() => this.listenerCount('upgrade') > 0);
    const kinds = {
      IncomingMessage: options.IncomingMessage ?? IncomingMessage,
      ServerResponse: options.ServerResponse ?? ServerResponse,
    };
    this.on('connection', (socket) => {
      const connection = new Connection(this, socket, kinds, () => this.#connections.delete(connection));
      this.#connections.add(connection);
    });
    this.on('listening', () => {
      this.#checker = timers.setInterval(() => this.#endOverdue(), this.connectionsCheckingInterval).unref();
    });
    if (listener) this.on('request', listener);
  }

  #endOverdue() {
    const now = performance.now();
    for (const connection of this.#connections) {
      if (connection.isOverdue(now)) connection.onError(coded(Error, 'ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout'));
    }
  }

  /** @type {(millis: number, callback?: Function) => this} */
  setTimeout(millis, callback) {
    this.timeout = millis;
    return callback ? this.on('timeout', callback) : this;
  }

  /** @type {(callback?: Function) => this} */
  close(callback) {
    timers.clearInterval(this.#checker);
    this.closeIdleConnections();
    return super.close(callback);
  }

  /** @type {() => void} */
  closeIdleConnections() {
    for (const connection of this.#connections) if (connection.isIdle) connection.socket.destroy();
  }

  /** @type {() => void} */
  closeAllConnections() {
    for (const connection of this.#connections) connection.socket.destroy();
  }
}

module.exports = { Server: callable(Server) };
