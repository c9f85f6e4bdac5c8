// TCP and Unix sockets.

const { absent } = require('./internal/errors');
const { isIP } = require('./net/address');
const { connectArguments, familyDefaults } = require('./net/connecting');
const { Server } = require('./net/server');
const { Socket } = require('./net/socket');

/** @type {(...args: any[]) => InstanceType<typeof Socket>} */
function connect(...args) {
  const [options, listener] = connectArguments(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options, listener);
}

module.exports = {
  Server,
  Socket,
  Stream: Socket,
  ...familyDefaults,
  connect,
  createConnection: connect,
  /** @type {(options?: object | Function, listener?: Function) => InstanceType<typeof Server>} */
  createServer: (options, listener) => new Server(options, listener),
  isIP,
  /** @type {(text: unknown) => boolean} */
  isIPv4: (text) => isIP(text) === 4,
  /** @type {(text: unknown) => boolean} */
  isIPv6: (text) => isIP(text) === 6,
  ...absent('net', ['BlockList', 'SocketAddress']),
};
