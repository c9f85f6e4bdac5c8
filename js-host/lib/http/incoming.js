// A request that a server has received, or a response that a client has.

const { adopting, callable } = require('../internal/callable');
const { Readable } = require('../stream/readable');
const { distinct, joined } = require('./fields');

class IncomingMessage extends adopting(Readable) {
  /** @param {any} [socket] */
  constructor(socket) {
    super({ highWaterMark: socket?.readableHighWaterMark });
    this.socket = this.client = socket;
    this.httpVersionMajor = this.httpVersionMinor = this.httpVersion = null;
    this.method = this.statusCode = this.statusMessage = null;
    this.complete = this.aborted = this.upgrade = false;
    this.url = '';
    [this.headers, this.rawHeaders, this.trailers, this.rawTrailers] = [{}, [], {}, []];
  }

  /** @type {any} */
  get connection() {
    return this.socket;
  }

  set connection(socket) {
    this.socket = socket;
  }

  /** @type {Record<string, string[]>} */
  get headersDistinct() {
    return distinct(this.rawHeaders);
  }

  /** @type {Record<string, string[]>} */
  get trailersDistinct() {
    return distinct(this.rawTrailers);
  }

  /** @type {(millis: number, callback?: Function) => this} */
  setTimeout(millis, callback) {
    if (callback) this.on('timeout', callback);
    this.socket?.setTimeout(millis);
    return this;
  }

  _read() {
    if (!this.complete && this.socket?.readable) this.socket.resume();
  }

  _destroy(error, done) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      this.socket?.destroy?.(error);
    }
    // As in Node, a message that no one listens to fails quietly.
    process.nextTick(done, this.listenerCount('error') > 0 ? error : null);
  }
}

/** @type {(message: any, head: import('./parser').Head, receiver: any) => any} The receiver is the server, or the request. */
function withHead(message, { minor, raw, fields }, { joinDuplicateHeaders }) {
  [message.httpVersionMajor, message.httpVersionMinor, message.httpVersion] = [1, minor, `1.${minor}`];
  [message.rawHeaders, message.headers] = [raw, joined(fields, joinDuplicateHeaders)];
  return message;
}

/** @type {(message: any, trailers: string[]) => void} */
function complete(message, trailers) {
  if (trailers.length > 0) [message.rawTrailers, message.trailers] = [trailers, joined(distinct(trailers))];
  message.complete = true;
  message.push(null);
}

/** @type {(message: string) => Error} */
const connectionReset = (message) => Object.assign(new Error(message), { code: 'ECONNRESET' });

module.exports = { IncomingMessage: callable(IncomingMessage), complete, connectionReset, withHead };
