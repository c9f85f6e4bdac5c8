// What a client's request and a server's response share: the fields, and the framing of the body.
//
// Packages read and replace some undocumented members, so those have Node's names.

const { Buffer } = require('../buffer');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded, invalidArgType } = require('../internal/errors');
/** @type {any} */
const Stream = require('../stream');
const { itemsOf, validateHeaderName, validateHeaderValue } = require('./fields');

/** A method: makes the head from its first line. @type {any} */
const STORE_HEAD = Symbol('storeHead');
/** A method: sends what has been waiting for a socket. @type {any} */
const FLUSH = Symbol('flush');
/** A method: tells the writer that the socket has room again. @type {any} */
const DRAIN = Symbol('drain');
/** A method: emits `close`, once. @type {any} */
const CLOSE = Symbol('close');

/** @type {(verb: string) => Error} */
const headersSent = (verb) =>
  coded(Error, 'ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);

const linesOf = ([name, value]) =>
  Array.isArray(value) && name.toLowerCase() !== 'cookie'
    ? value.map((item) => `${name}: ${item}\r\n`).join('')
    : `${name}: ${Array.isArray(value) ? value.join('; ') : value}\r\n`;

class OutgoingMessage extends adopting(Stream) {
  /** @type {Map<string, [string, any]>} */
  #fields = new Map();
  #removed = new Set();
  #trailers = '';
  #waiting = [];
  #waitingBytes = 0;
  #lengthAtEnd;
  #bodyLength = 0;
  #hasSentHead = false;
  #needsDrain = false;
  #hasFinished = false;
  /** @type {any} */
  socket = null;
  /** @type {string | null} */
  _header = null;
  _hasBody = true;
  sendDate = false;
  strictContentLength = false;
  finished = false;
  destroyed = false;
  closed = false;
  writable = true;
  chunkedEncoding = false;
  useChunkedEncodingByDefault = true;
  shouldKeepAlive = true;
  /** @type {unknown} */
  errored = null;

  /** @type {any} */
  get connection() {
    return this.socket;
  }

  set connection(socket) {
    this.socket = socket;
  }

  /** @type {boolean} */
  get headersSent() {
    return Boolean(this._header);
  }

  /** @type {boolean} */
  get writableEnded() {
    return this.finished;
  }

  /** @type {boolean} */
  get writableFinished() {
    return this.#hasFinished;
  }

  /** @type {boolean} */
  get writableNeedDrain() {
    return this.#needsDrain && !this.finished && !this.destroyed;
  }

  /** @type {number} */
  get writableCorked() {
    return this.socket?.writableCorked ?? 0;
  }

  /** @type {number} */
  get writableLength() {
    return this.#waitingBytes + (this.socket?.writableLength ?? 0);
  }

  /** @type {number} */
  get writableHighWaterMark() {
    return this.socket?.writableHighWaterMark ?? Stream.getDefaultHighWaterMark(false);
  }

  /** @type {(name: string, value: any) => this} */
  setHeader(name, value) {
    if (this._header) throw headersSent('set');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#fields.set(name.toLowerCase(), [name, value]);
    return this;
  }

  /** @type {(headers: Iterable<[string, any]>) => this} */
  setHeaders(headers) {
    for (const [name, value] of headers) this[name === 'set-cookie' ? 'appendHeader' : 'setHeader'](name, value);
    return this;
  }

  /** @type {(name: string, value: any) => this} */
  appendHeader(name, value) {
    const [known, before] = this.#fields.get(check.string(name, 'name').toLowerCase()) ?? [];
    validateHeaderValue(name, value);
    return known ? this.setHeader(known, [before, value].flat()) : this.setHeader(name, value);
  }

  /** @type {(name: string) => any} */
  getHeader(name) {
    return this.#fields.get(check.string(name, 'name').toLowerCase())?.[1];
  }

  /** @type {(name: string) => boolean} */
  hasHeader(name) {
    return this.#fields.has(check.string(name, 'name').toLowerCase());
  }

  /** @type {() => Record<string, any>} */
  getHeaders() {
    return Object.setPrototypeOf(Object.fromEntries([...this.#fields].map(([key, [, value]]) => [key, value])), null);
  }

  /** @type {() => string[]} */
  getHeaderNames() {
    return [...this.#fields.keys()];
  }

  /** @type {() => string[]} */
  getRawHeaderNames() {
    return [...this.#fields.values()].map(([name]) => name);
  }

  /** @type {(name: string) => void} One that would be added by default is then left out too. */
  removeHeader(name) {
    const key = check.string(name, 'name').toLowerCase();
    if (this._header) throw headersSent('remove');
    this.#fields.delete(key);
    this.#removed.add(key);
  }

  /** @type {(trailers: any) => void} */
  addTrailers(trailers) {
    const fields = Array.isArray(trailers) ? trailers : Object.entries(trailers);
    for (const [name, value] of fields) {
      validateHeaderName(name, 'Trailer name');
      validateHeaderValue(name, value);
    }
    this.#trailers = fields.map(linesOf).join('');
  }

  [STORE_HEAD](firstLine, keepAliveHint = '') {
    let head = `${firstLine}\r\n`;
    for (const field of this.#fields.values()) head += linesOf(field);
    const isOpen = (name) => !this.#fields.has(name) && !this.#removed.has(name);
    if (this.sendDate && isOpen('date')) head += `Date: ${new Date().toUTCString()}\r\n`;
    let framing = '';
    this.chunkedEncoding = this._hasBody && itemsOf(this.getHeader('transfer-encoding')).includes('chunked');
    if (this._hasBody && !this.#fields.has('content-length') && !this.#fields.has('transfer-encoding')) {
      const knowsLength = this.#lengthAtEnd !== undefined && isOpen('content-length') && !this.#fields.has('trailer');
      const mayFrame = this.useChunkedEncodingByDefault;
      this.chunkedEncoding = mayFrame && !knowsLength && isOpen('transfer-encoding');
      if (this.chunkedEncoding) framing = 'Transfer-Encoding: chunked\r\n';
      else if (mayFrame && knowsLength) framing = `Content-Length: ${this.#lengthAtEnd}\r\n`;
      // Only the end of the connection can end such a response.
      else if (firstLine.startsWith('HTTP/')) this.shouldKeepAlive = false;
    }
    if (itemsOf(this.getHeader('connection')).includes('close')) this.shouldKeepAlive = false;
    if (isOpen('connection')) {
      head += `Connection: ${this.shouldKeepAlive ? 'keep-alive' : 'close'}\r\n`;
      if (this.shouldKeepAlive && isOpen('keep-alive')) head += keepAliveHint;
    }
    this._header = `${head}${framing}\r\n`;
  }

  _implicitHeader() {
    throw coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The _implicitHeader() method is not implemented');
  }

  /** @type {() => void} */
  flushHeaders() {
    if (!this._header) this._implicitHeader();
    this.#send([]);
  }

  /** @type {(data: any, callback?: Function) => boolean} */
  _writeRaw(data, callback) {
    const bytes = typeof data === 'string' ? Buffer.from(data, 'latin1') : data;
    if (this.socket?._httpMessage === this) return !this.socket.destroyed && this.socket.write(bytes, callback);
    this.#waiting.push([bytes, callback]);
    return (this.#waitingBytes += bytes.length) < this.writableHighWaterMark;
  }

  /** One write, so that a head and a short body share a packet. */
  #send(pieces, callback) {
    if (!this.#hasSentHead) pieces.unshift(this._header);
    this.#hasSentHead = true;
    const parts = pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece, 'latin1') : piece));
    const hasRoom = this._writeRaw(parts.length === 1 ? parts[0] : Buffer.concat(parts), callback);
    this.#needsDrain ||= !hasRoom;
    return hasRoom;
  }

  #framed(bytes, isLast = false) {
    const [length, promised] = [this.#bodyLength + bytes.length, Number(this.getHeader('content-length'))];
    if (this.strictContentLength && this._hasBody && (length > promised || (isLast && length < promised))) {
      const message = `Response body's content-length of ${length} byte(s) does not match the content-length of ${promised} byte(s) set in header`;
      throw coded(Error, 'ERR_HTTP_CONTENT_LENGTH_MISMATCH', message);
    }
    this.#bodyLength = length;
    if (!this._hasBody || bytes.length === 0) return [];
    return this.chunkedEncoding ? [`${bytes.length.toString(16)}\r\n`, bytes, '\r\n'] : [bytes];
  }

  #refuses(callback) {
    if (!this.finished && !this.destroyed) return false;
    const error = this.finished
      ? coded(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end')
      : coded(Error, 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');
    const isEmitted = !this.destroyed;
    process.nextTick(() => {
      callback?.(error);
      if (isEmitted && !this.closed) this.emit('error', error);
    });
    return true;
  }

  /** @type {(chunk: any, encoding?: any, callback?: Function) => boolean} */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const bytes = bytesOf(chunk, encoding);
    if (this.#refuses(callback)) return false;
    if (!this._header) this._implicitHeader();
    return this.#send(this.#framed(bytes), callback);
  }

  /** @type {(chunk?: any, encoding?: any, callback?: Function) => this} */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [undefined, chunk];
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const bytes = bytesOf(chunk || '', encoding);
    if (this.finished) {
      if (chunk) this.#refuses(callback);
      else if (callback && !this.#hasFinished) this.once('finish', callback);
      else callback?.(coded(Error, 'ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished'));
      return this;
    }
    this.#lengthAtEnd = bytes.length;
    if (!this._header) this._implicitHeader();
    const pieces = this.#framed(bytes, true);
    if (callback) this.once('finish', callback);
    const last = this.chunkedEncoding ? [`0\r\n${this.#trailers}\r\n`] : [];
    this.finished = true;
    this.#send([...pieces, ...last], (error) => {
      this.#hasFinished = !error;
      if (error) callback?.(error);
      else this.emit('finish');
    });
    while (this.socket?._httpMessage === this && this.socket.writableCorked) this.socket.uncork();
    return this;
  }

  [FLUSH]() {
    this.#waitingBytes = 0;
    const results = this.#waiting.splice(0).map(([bytes, callback]) => this._writeRaw(bytes, callback));
    if (results.at(-1)) this[DRAIN]();
  }

  [DRAIN]() {
    if (!this.writableNeedDrain) return;
    this.#needsDrain = false;
    this.emit('drain');
  }

  [CLOSE]() {
    if (this.closed) return;
    this.closed = this.destroyed = true;
    this.emit('close');
  }

  /** @type {() => void} */
  cork() {
    this.socket?.cork();
  }

  /** @type {() => void} */
  uncork() {
    this.socket?.uncork();
  }

  /** @type {(millis: number, callback?: Function) => this} */
  setTimeout(millis, callback) {
    if (callback) this.on('timeout', callback);
    return withSocket(this, (socket) => socket.setTimeout(millis));
  }

  /** @type {(error?: unknown) => this} */
  destroy(error) {
    if (this.destroyed) return this;
    [this.destroyed, this.errored] = [true, error];
    return withSocket(this, (socket) => socket.destroy(error));
  }
}

function bytesOf(chunk, encoding) {
  if (typeof chunk === 'string') return Buffer.from(chunk, encoding ?? undefined);
  if (chunk instanceof Uint8Array) return chunk;
  throw invalidArgType('chunk', 'of type string or an instance of Buffer or Uint8Array', chunk);
}

/** @type {(message: any, action: (socket: any) => void) => any} Acts now, or once the message has its socket. */
function withSocket(message, action) {
  if (message.socket) action(message.socket);
  else message.once('socket', action);
  return message;
}

/** @type {(message: any, fields: any) => void} Takes an object, pairs, or names and values in turn. */
function setFields(message, fields) {
  const list = Array.isArray(fields) ? fields : Object.entries(fields ?? {});
  const [flat, seen] = [Array.isArray(list[0]) ? list.flat() : list, new Set()];
  // Of an object's names that differ only in case, the last counts, unless they are all that a response has.
  const keepsRepeats = list === fields || (message.req && message.getHeaderNames().length === 0);
  for (let index = 0; index < flat.length; index += 2) {
    const key = `${flat[index]}`.toLowerCase();
    message[keepsRepeats && seen.has(key) ? 'appendHeader' : 'setHeader'](flat[index], flat[index + 1]);
    seen.add(key);
  }
}

module.exports = {
  CLOSE,
  DRAIN,
  FLUSH,
  OutgoingMessage: callable(OutgoingMessage),
  STORE_HEAD,
  headersSent,
  setFields,
  withSocket,
};
