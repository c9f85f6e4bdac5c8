// The channel between a parent and a child that it forked. As in Node, each message is a line of JSON.

const check = require('../internal/check');
const { coded, invalidArgType, missingArgs, notSupported } = require('../internal/errors');
const { attempt } = require('../internal/system_error');
const native = require('../native');
const { HANDLE, Socket } = require('../net/socket');

/** As in Node, `send` gives false once this many bytes are waiting. */
const BACKLOG_LIMIT = 128 * 1024;

/** Node keeps such messages for itself. */
const isInternal = (message) => typeof message?.cmd === 'string' && /^NODE_./.test(message.cmd);

function checkSendArguments(message, handle, options) {
  if (options !== undefined) check.object(options, 'options');
  if (message === undefined) throw missingArgs('message');
  if (['symbol', 'bigint', 'function'].includes(typeof message)) {
    throw invalidArgType('message', 'one of type string, object, number, or boolean', message);
  }
  if (typeof handle?.address === 'function') throw notSupported('Sending a handle to another process');
  if (handle) throw coded(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
}

/** Gives `target` its `send`. */
function addSending(target, socket, format) {
  target.send = (message, ...rest) => {
    const callback = rest.find((arg) => typeof arg === 'function');
    checkSendArguments(message, ...(callback ? rest.slice(0, rest.indexOf(callback)) : rest));
    const report = (error) => (callback ? callback(error ?? null) : error && target.emit('error', error));
    if (!target.connected) {
      process.nextTick(report, coded(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'));
      return false;
    }
    socket.write(`${format.stringify(message)}\n`, report);
    return socket.writableLength < BACKLOG_LIMIT;
  };
}

/** Emits each message in a tick of its own. Messages wait for the first listener. */
function addReceiving(target, socket, format) {
  const waiting = [];
  const deliver = (message) => {
    if (isInternal(message)) target.emit('internalMessage', message, undefined);
    else if (target.listenerCount('message') > 0) target.emit('message', message, undefined);
    else waiting.push(message);
  };
  target.on('newListener', (name) => name === 'message' && process.nextTick(() => waiting.splice(0).forEach(deliver)));
  let unfinished = '';
  socket.setEncoding('utf8').on('data', (text) => {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) process.nextTick(deliver, format.parse(line));
  });
}

/**
 * Makes a `ChildProcess` or `process` one end of a channel.
 * @param {any} target
 * @param {any} socket
 * @param {string} [serialization]
 * @param {() => void} [onPeerGone] Called after `disconnect`, if it was the other end that hung up.
 * @returns {void}
 */
function attach(target, socket, serialization, onPeerGone) {
  const hangUp = (then) => {
    if (!target.connected) return;
    Object.assign(target, { connected: false, channel: null });
    process.nextTick(() => {
      if (socket.writableLength > 0) socket.destroySoon();
      else socket.destroy();
      target.emit('disconnect');
      then?.();
    });
  };
  target.connected = true;
  target.channel = { ref: () => void socket.ref(), unref: () => void socket.unref() };
  target.disconnect = () => {
    if (target.connected) hangUp();
    else target.emit('error', coded(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
  };
  for (const name of ['end', 'error']) socket.on(name, () => hangUp(onPeerGone));
  const format = serialization === 'advanced' ? require('./advanced') : JSON;
  addSending(target, socket, format);
  addReceiving(target, socket, format);
}

/**
 * Joins the channel that this process was started with. It holds the loop only while someone listens.
 * @type {() => void}
 */
function joinParent() {
  const number = Number(process.env.NODE_CHANNEL_FD) | 0;
  const serialization = process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const socket = new Socket({ [HANDLE]: attempt('open', () => native.adoptChannel(number)) }).unref();
  attach(process, socket, serialization);
  const isOfChannel = (name) => name === 'message' || name === 'disconnect';
  const isListenedTo = () => process.listenerCount('message') + process.listenerCount('disconnect') > 0;
  process.on('newListener', (name) => isOfChannel(name) && socket.ref());
  process.on('removeListener', (name) => isOfChannel(name) && !isListenedTo() && socket.unref());
}

module.exports = { attach, joinParent };
