// The channel between a parent and a child that it forked. As in Node, each message is a line of JSON.

const { coded, invalidArgType, missingArgs, notSupported } = require('../internal/errors');
const { attempt } = require('../internal/system_error');
const native = require('../native');
const { HANDLE, Socket } = require('../net/socket');

/** Gives `target` its `send`. */
function addSending(target, socket) {
  target.send = (message, ...rest) => {
    const callback = rest.find((arg) => typeof arg === 'function');
    if (message === undefined) throw missingArgs('message');
    if (['symbol', 'bigint', 'function'].includes(typeof message)) {
      throw invalidArgType('message', 'one of type string, object, number, or boolean', message);
    }
    if (rest[0] && rest[0] !== callback) throw notSupported('Sending a handle to another process');
    const report = (error) => (callback ? callback(error ?? null) : error && target.emit('error', error));
    if (target.connected) return socket.write(`${JSON.stringify(message)}\n`, report);
    process.nextTick(report, coded(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'));
    return false;
  };
}

/** Emits each message in a tick of its own. Messages wait for the first listener. */
function addReceiving(target, socket) {
  const waiting = [];
  const deliver = (message) =>
    target.listenerCount('message') > 0 ? target.emit('message', message, undefined) : waiting.push(message);
  target.on('newListener', (name) => name === 'message' && process.nextTick(() => waiting.splice(0).forEach(deliver)));
  let unfinished = '';
  socket.setEncoding('utf8').on('data', (text) => {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) process.nextTick(deliver, JSON.parse(line));
  });
}

/**
 * Makes a `ChildProcess` or `process` one end of a channel.
 * @type {(target: any, socket: any) => void}
 */
function attach(target, socket) {
  const hangUp = () => {
    if (!target.connected) return;
    Object.assign(target, { connected: false, channel: null });
    process.nextTick(() => {
      if (socket.writableLength > 0) socket.destroySoon();
      else socket.destroy();
      target.emit('disconnect');
    });
  };
  target.connected = true;
  target.channel = { ref: () => void socket.ref(), unref: () => void socket.unref() };
  target.disconnect = () =>
    target.connected
      ? hangUp()
      : void target.emit('error', coded(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
  socket.on('end', hangUp).on('error', hangUp);
  addSending(target, socket);
  addReceiving(target, socket);
}

/**
 * Joins the channel that this process was started with. It holds the loop only while someone listens.
 * @type {() => void}
 */
function joinParent() {
  const number = Number(process.env.NODE_CHANNEL_FD) | 0;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const socket = new Socket({ [HANDLE]: attempt('open', () => native.adoptChannel(number)) }).unref();
  attach(process, socket);
  const isOfChannel = (name) => name === 'message' || name === 'disconnect';
  const isListenedTo = () => process.listenerCount('message') + process.listenerCount('disconnect') > 0;
  process.on('newListener', (name) => isOfChannel(name) && socket.ref());
  process.on('removeListener', (name) => isOfChannel(name) && !isListenedTo() && socket.unref());
}

module.exports = { attach, joinParent };
