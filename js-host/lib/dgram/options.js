// The methods of a datagram socket that get and set the system's options.

const check = require('../internal/check');
const { absent, coded } = require('../internal/errors');
const { getSystemErrorMessage, summarizedError } = require('../internal/system_error');
const native = require('../native');

/** @type {any} The key of the socket's method that calls a native function on its handle. */
const CALL = Symbol('call');

function setOption(socket, name, value) {
  socket[CALL](name, native.setUdpOption, name, Number(value));
  return value;
}

function onBufferSize(socket, syscall, call, ...args) {
  try {
    return socket[CALL](syscall, call, ...args);
  } catch (error) {
    const { errno, code } = error;
    if (!errno) throw error;
    const info = { errno, code, message: getSystemErrorMessage(errno), syscall };
    throw summarizedError('ERR_SOCKET_BUFFER_SIZE', 'Could not get or set buffer size', info);
  }
}

function checkBufferSize(size) {
  if (size >>> 0 === size) return size;
  throw coded(TypeError, 'ERR_SOCKET_BAD_BUFFER_SIZE', 'Buffer size must be a positive integer');
}

/** @type {Record<string, Function>} */
const optionMethods = {
  /** @type {(flag: boolean) => void} */
  setBroadcast(flag) {
    setOption(this, 'setBroadcast', Boolean(flag));
  },

  /** @type {(flag: boolean) => boolean} */
  setMulticastLoopback(flag) {
    return setOption(this, 'setMulticastLoopback', Boolean(flag));
  },

  /** @type {(ttl: number) => number} */
  setTTL(ttl) {
    return setOption(this, 'setTTL', check.number(ttl, 'ttl'));
  },

  /** @type {(ttl: number) => number} */
  setMulticastTTL(ttl) {
    return setOption(this, 'setMulticastTTL', check.number(ttl, 'ttl'));
  },

  /** @type {(address: string) => void} */
  setMulticastInterface(address) {
    this[CALL]('setMulticastInterface', native.setMulticastInterface, check.string(address, 'interfaceAddress'));
  },

  /** @type {(size: number) => void} */
  setRecvBufferSize(size) {
    onBufferSize(this, 'uv_recv_buffer_size', native.setUdpOption, 'setRecvBufferSize', checkBufferSize(size));
  },

  /** @type {(size: number) => void} */
  setSendBufferSize(size) {
    onBufferSize(this, 'uv_send_buffer_size', native.setUdpOption, 'setSendBufferSize', checkBufferSize(size));
  },

  /** @type {() => number} */
  getRecvBufferSize() {
    return onBufferSize(this, 'uv_recv_buffer_size', native.udpBufferSize, false);
  },

  /** @type {() => number} */
  getSendBufferSize() {
    return onBufferSize(this, 'uv_send_buffer_size', native.udpBufferSize, true);
  },

  ...absent('dgram.Socket', ['addSourceSpecificMembership', 'dropSourceSpecificMembership']),
};

module.exports = { CALL, optionMethods };
