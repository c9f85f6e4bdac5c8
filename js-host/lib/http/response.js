// A server's response.

const { adopting, callable } = require('../internal/callable');
const { coded } = require('../internal/errors');
const { isFieldText, validateHeaderName, validateHeaderValue } = require('./fields');
const { STATUS_CODES } = require('./names');
const { FLUSH, OutgoingMessage, STORE_HEAD, headersSent, setFields } = require('./outgoing');

class ServerResponse extends adopting(OutgoingMessage) {
  _keepAliveTimeout = 0;
  /** Whether the client waits for leave to send its body. */
  _expect_continue = false;

  /** @param {any} request */
  constructor(request) {
    super();
    [this.req, this.sendDate, this._hasBody] = [request, true, request.method !== 'HEAD'];
    if (request.httpVersionMinor === 0) this.useChunkedEncodingByDefault = this.shouldKeepAlive = false;
  }

  /** @type {(status: number, reason?: any, fields?: any) => this} */
  writeHead(status, reason, fields) {
    if (this._header) throw headersSent('write');
    const code = status | 0;
    if (code < 100 || code > 999)
      throw coded(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${status}`);
    this.statusCode = code;
    this.statusMessage = typeof reason === 'string' ? reason : this.statusMessage || STATUS_CODES[code] || 'unknown';
    if (!isFieldText(this.statusMessage))
      throw coded(TypeError, 'ERR_INVALID_CHAR', 'Invalid character in statusMessage');
    setFields(this, typeof reason === 'string' ? fields : (fields ?? reason));
    if (code < 200 || code === 204 || code === 304) this._hasBody = false;
    // It may send the body all the same, or may not.
    if (this._expect_continue) this.shouldKeepAlive = false;
    const hint = this._keepAliveTimeout ? `Keep-Alive: timeout=${Math.floor(this._keepAliveTimeout / 1000)}\r\n` : '';
    this[STORE_HEAD](`HTTP/1.1 ${code} ${this.statusMessage}`, hint);
    return this;
  }

  _implicitHeader() {
    this.writeHead(this.statusCode);
  }

  /** @type {(callback?: Function) => void} */
  writeContinue(callback) {
    this._expect_continue = false;
    this._writeRaw('HTTP/1.1 100 Continue\r\n\r\n', callback);
  }

  /** @type {(callback?: Function) => void} */
  writeProcessing(callback) {
    this._writeRaw('HTTP/1.1 102 Processing\r\n\r\n', callback);
  }

  /** @type {(hints: Record<string, any>, callback?: Function) => void} */
  writeEarlyHints({ link = [], ...others }, callback) {
    const fields = Object.entries({ Link: [link].flat().join(', '), ...others });
    for (const [name, value] of fields) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
    const lines = fields.map(([name, value]) => `${name}: ${value}\r\n`).join('');
    if (link.length > 0) this._writeRaw(`HTTP/1.1 103 Early Hints\r\n${lines}\r\n`, callback);
  }

  /** @type {(socket: any) => void} */
  assignSocket(socket) {
    [socket._httpMessage, this.socket] = [this, socket];
    this.emit('socket', socket);
    this[FLUSH]();
  }

  /** @type {(socket: any) => void} */
  detachSocket(socket) {
    socket._httpMessage = this.socket = null;
  }
}
ServerResponse.prototype.statusCode = 200;

module.exports = { ServerResponse: callable(ServerResponse) };
