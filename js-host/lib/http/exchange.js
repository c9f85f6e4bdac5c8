// A client's use of a socket, from the time when its request gets it until it is handed on.

const { IncomingMessage, complete, connectionReset, withHead } = require('./incoming');
const { CLOSE, DRAIN, FLUSH } = require('./outgoing');
const { Parser } = require('./parser');

class Exchange {
  #request;
  #socket;
  #parser;
  #hasFailed = false;

  #listeners = {
    data: (chunk) => this.#parser.add(chunk),
    drain: () => this.#request[DRAIN](),
    timeout: () => [this.#request, this.#request.res].forEach((message) => message?.emit('timeout')),
    error: (error) => this.#fail(error),
    end: () => {
      this.#parser.finish();
      if (!this.#request.res) this.#fail(connectionReset('socket hang up'));
      this.#socket.destroy();
    },
    close: () => this.#closed(),
  };

  /** @param {any} request @param {any} socket @param {any} resource */
  constructor(request, socket, resource) {
    [this.#request, this.#socket, this.#parser] = [request, socket, new Parser(false, this, request.maxHeaderSize)];
    [request.socket, socket._httpMessage] = [socket, request];
    // A socket that is used again would bring the stores of its first request.
    for (const [name, listener] of Object.entries(this.#listeners))
      socket.on(name, (this.#listeners[name] = resource.bind(listener)));
    if (request.timeout !== undefined) socket.setTimeout(request.timeout);
    request.emit('socket', socket);
    request[FLUSH]();
    // Its `close` may have been emitted already.
    if (socket.destroyed && socket.closed) this.#closed();
  }

  #letGo() {
    for (const [name, listener] of Object.entries(this.#listeners)) this.#socket.off(name, listener);
  }

  #fail(error) {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    this.#request.emit('error', error);
  }

  onHead(head) {
    const [request, status] = [this.#request, Number(head.first)];
    const response = withHead(new IncomingMessage(this.#socket), head, request);
    [response.statusCode, response.statusMessage, response.req] = [status, head.second, request];
    response.upgrade = request.method === 'CONNECT' || (status === 101 && head.wantsUpgrade);
    if (status < 200 && !response.upgrade) {
      if (status === 100) request.emit('continue');
      request.emit('information', response);
      return 'none';
    }
    request.res = response;
    if (response.upgrade) return 'upgrade';
    request.shouldKeepAlive &&= head.keepsAlive;
    response.on('end', () =>
      request.writableFinished ? this.#release() : request.on('finish', () => this.#release()),
    );
    if (!request.emit('response', response)) response.resume();
    return request.method === 'HEAD' || status === 204 || status === 304 ? 'none' : 'body';
  }

  onBody(chunk) {
    if (!this.#request.res.push(chunk)) this.#socket.pause();
  }

  onEnd(trailers) {
    if (!this.#request.res) return;
    this.#parser.stop();
    complete(this.#request.res, trailers);
    this.#socket.resume();
  }

  onUpgrade(rest) {
    const [request, socket] = [this.#request, this.#socket];
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    complete(request.res, []);
    if (request.listenerCount(event) === 0) return void socket.destroy();
    this.#letGo();
    socket.emit('agentRemove');
    socket._httpMessage = socket.readableFlowing = null;
    socket.setTimeout(0);
    request.emit(event, request.res, socket, rest);
    return request[CLOSE]();
  }

  onError(error) {
    this.#socket.destroy();
    this.#fail(error);
  }

  #release() {
    const [request, socket] = [this.#request, this.#socket];
    if (socket.destroyed) return;
    if (!request.shouldKeepAlive) return void (socket.destroySoon ?? socket.end).call(socket);
    this.#letGo();
    if (request.timeout !== undefined) socket.setTimeout(0);
    request.destroyed = true;
    request.res.socket = null;
    process.nextTick(() => {
      request[CLOSE]();
      socket.emit('free');
    });
  }

  #closed() {
    const { res: response } = this.#request;
    this.#parser.stop();
    if (!response) this.#fail(connectionReset('socket hang up'));
    else if (!response.complete) response.destroy(connectionReset('aborted'));
    this.#request[CLOSE]();
  }
}

module.exports = { Exchange };
