// UDP sockets.

const { Socket } = require('./dgram/socket');

module.exports = {
  Socket,
  /** @type {(options: any, listener?: Function) => any} */
  createSocket: (options, listener) => new Socket(options, listener),
};
