// HTTP/1 servers and clients.

const { Agent, globalAgent } = require('./http/agent');
const { validateHeaderName, validateHeaderValue } = require('./http/fields');
const { IncomingMessage } = require('./http/incoming');
const { METHODS, STATUS_CODES } = require('./http/names');
const { OutgoingMessage } = require('./http/outgoing');
const { MAX_HEADER_SIZE } = require('./http/parser');
const { ClientRequest } = require('./http/request');
const { ServerResponse } = require('./http/response');
const { Server } = require('./http/server');

module.exports = {
  Agent,
  ClientRequest,
  IncomingMessage,
  METHODS,
  OutgoingMessage,
  STATUS_CODES,
  Server,
  ServerResponse,
  /** @type {(options?: any, listener?: Function) => any} */
  createServer: (options, listener) => new Server(options, listener),
  /** @type {(...args: any[]) => any} */
  get: (...args) => new ClientRequest(...args).end(),
  globalAgent,
  maxHeaderSize: MAX_HEADER_SIZE,
  /** @type {(...args: any[]) => any} */
  request: (...args) => new ClientRequest(...args),
  validateHeaderName,
  validateHeaderValue,
};
