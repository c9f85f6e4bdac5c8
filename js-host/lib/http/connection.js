// One connection of a server: its requests, and their responses in the same order.

const { performance } = require('../perf_hooks');
const { itemsOf } = require('./fields');
const { complete, connectionReset, withHead } = require('./incoming');
const { STATUS_CODES } = require('./names');
const { CLOSE, DRAIN } = require('./outgoing');
const { Parser } = require('./parser');

/** A client that sends more requests ahead of their responses has to wait. */
const MOST_UNANSWERED = 32;

const STATUS_OF_ERROR = { HPE_HEADER_OVERFLOW: 431, ERR_HTTP_REQUEST_TIMEOUT: 408 };

class Connection {
  #server;
  #kinds;
  #parser;
  #onGone;
  #request;
  /** The first has the socket. */
  #responses = [];
  #isReadingBody = false;
  #requestCount = 0;
  #takesMore = true;
  #isLast = false;
  #isKeptAlive = false;
  /** When the request that is being received began. */
  #since = performance.now();

  #listeners = {
    data: (chunk) => {
      this.#since ??= performance.now();
      this.#parser.add(chunk);
      if (this.#parser.isBetweenMessages && this.#requestCount > 0) this.#since = undefined;
    },
    end: () => this.#peerEnded(),
    drain: () => this.#responses[0]?.[DRAIN](),
    error: (error) => this.onError(error),
    timeout: () => this.#timedOut(),
    close: () => this.#closed(),
  };

  /** @param {any} server @param {any} socket @param {{ IncomingMessage: any, ServerResponse: any }} kinds @param {() => void} onGone */
  constructor(server, socket, kinds, onGone) {
    [this.#server, this.#kinds, this.#onGone] = [server, kinds, onGone];
    this.socket = socket;
    this.#parser = new Parser(true, this, server.maxHeaderSize);
    socket.server = server;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    for (const [name, listener] of Object.entries(this.#listeners)) socket.on(name, listener);
  }

  /** @type {number | undefined} */
  get mostFields() {
    return this.#server.maxHeadersCount;
  }

  /** @type {boolean} */
  get isIdle() {
    return this.#requestCount > 0 && this.#parser.isBetweenMessages && this.#responses.length === 0;
  }

  /** @type {(now: number) => boolean} */
  isOverdue(now) {
    const { headersTimeout, requestTimeout } = this.#server;
    const limit = (!this.#isReadingBody && headersTimeout) || requestTimeout;
    return limit > 0 && this.#since !== undefined && now - this.#since > limit;
  }

  onHead(head) {
    const [server, socket] = [this.#server, this.socket];
    if (this.#isKeptAlive) socket.setTimeout?.(server.timeout);
    const request = (this.#request = withHead(new this.#kinds.IncomingMessage(socket), head, server));
    [request.method, request.url, this.#isReadingBody, this.#isKeptAlive] = [head.first, head.second, true, false];
    [this.#takesMore, this.#requestCount] = [head.keepsAlive, this.#requestCount + 1];
    request.upgrade =
      request.method === 'CONNECT' || (head.wantsUpgrade && Boolean(server.shouldUpgradeCallback(request)));
    if (request.upgrade) return 'upgrade';
    const response = new this.#kinds.ServerResponse(request);
    [response.shouldKeepAlive, response._keepAliveTimeout] = [head.keepsAlive, server.keepAliveTimeout];
    if (this.#requestCount >= (server.maxRequestsPerSocket || Infinity))
      response.shouldKeepAlive = this.#takesMore = false;
    response.on('finish', () => this.#finished(response));
    if (this.#responses.push(response) === 1) response.assignSocket(socket);
    if (this.#responses.length >= MOST_UNANSWERED) socket.pause();
    this.#dispatch(request, response);
    return 'body';
  }

  #dispatch(request, response) {
    const [server, { expect, host }] = [this.#server, request.headers];
    if (request.httpVersionMinor === 0) server.emit('request', request, response);
    else if (host === undefined && server.requireHostHeader) response.writeHead(400, { Connection: 'close' }).end();
    else if (expect === undefined) server.emit('request', request, response);
    else if (!itemsOf(expect).includes('100-continue')) {
      if (!server.emit('checkExpectation', request, response)) response.writeHead(417).end();
    } else this.#invite(request, response);
  }

  #invite(request, response) {
    response._expect_continue = true;
    if (this.#server.emit('checkContinue', request, response)) return;
    response.writeContinue();
    this.#server.emit('request', request, response);
  }

  onBody(chunk) {
    if (!this.#request.push(chunk) && !this.#request.destroyed) this.socket.pause();
  }

  onEnd(trailers) {
    [this.#isReadingBody, this.#since] = [false, undefined];
    if (!this.#takesMore) this.#parser.stop();
    complete(this.#request, trailers);
    if (this.#responses.length < MOST_UNANSWERED) this.socket.resume();
  }

  onUpgrade(rest) {
    const [request, socket] = [this.#request, this.socket];
    for (const [name, listener] of Object.entries(this.#listeners)) socket.off(name, listener);
    socket.readableFlowing = null;
    complete(request, []);
    this.#onGone();
    if (!this.#server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, socket, rest))
      socket.destroy();
  }

  /** @type {(error: any) => void} */
  onError(error) {
    const socket = this.socket.off('error', this.#listeners.error).on('error', () => {});
    this.#since = undefined;
    if (this.#server.emit('clientError', error, socket)) return;
    const status = STATUS_OF_ERROR[error.code] ?? 400;
    if (socket.writable && !this.#responses[0]?.headersSent)
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    socket.destroy(error);
  }

  #finished(response) {
    const [{ keepAliveTimeout, keepAliveTimeoutBuffer }, socket] = [this.#server, this.socket];
    this.#responses.shift();
    // A body that no one reads would hold up the next request.
    if (response.req.destroyed) socket.resume();
    if (response.req.readableFlowing === null && !response.req.readableDidRead) response.req.resume();
    response.detachSocket(socket);
    process.nextTick(() => response[CLOSE]());
    if (!response.shouldKeepAlive || (this.#isLast && this.#responses.length === 0)) {
      this.#parser.stop();
      return void (socket.destroySoon ?? socket.end).call(socket);
    }
    if (!this.#isReadingBody && this.#responses.length < MOST_UNANSWERED) socket.resume();
    if (this.#responses.length > 0) return this.#responses[0].assignSocket(socket);
    this.#isKeptAlive = keepAliveTimeout > 0;
    if (this.#isKeptAlive) socket.setTimeout?.(keepAliveTimeout + keepAliveTimeoutBuffer);
  }

  #peerEnded() {
    if (this.#since !== undefined && !this.#parser.isBetweenMessages)
      this.onError(Object.assign(new Error('Parse Error'), { code: 'HPE_INVALID_EOF_STATE' }));
    else if (this.#server.httpAllowHalfOpen && this.#responses.length > 0) this.#isLast = true;
    else this.socket.end();
  }

  #timedOut() {
    const parties = [this.#isReadingBody && this.#request, this.#responses[0], this.#server];
    if (!parties.map((party) => party && party.emit('timeout', this.socket)).includes(true)) this.socket.destroy();
  }

  #closed() {
    this.#parser.stop();
    this.#onGone();
    for (const response of this.#responses.splice(0)) {
      response.req.destroy(connectionReset('aborted'));
      response[CLOSE]();
    }
    if (this.#isReadingBody) this.#request.destroy(connectionReset('aborted'));
  }
}

module.exports = { Connection };
