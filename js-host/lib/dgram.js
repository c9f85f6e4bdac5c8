// UDP sockets.

const { Buffer } = require('./buffer');
const EventEmitter = require('./events');
const { asBytes } = require('./internal/bytes');
const check = require('./internal/check');
const { absent, coded, invalidArgType } = require('./internal/errors');
const { asFailure, attempt, callError, failureOf } = require('./internal/system_error');
const native = require('./native');
const { checkPort, describeAddress, isIP, lookup } = require('./net/address');

const FAMILIES = {
  udp4: { family: 4, any: '0.0.0.0', loopback: '127.0.0.1' },
  udp6: { family: 6, any: '::', loopback: '::1' },
};

const refusal = (code, message) => coded(Error, `ERR_SOCKET_${code}`, message);
const notConnected = () => refusal('DGRAM_NOT_CONNECTED', 'Not connected');
const isConnected = () => refusal('DGRAM_IS_CONNECTED', 'Already connected');

function bytesOf(message, name = 'buffer') {
  if (typeof message === 'string') return Buffer.from(message);
  if (ArrayBuffer.isView(message)) return asBytes(message);
  throw invalidArgType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', message);
}

function partOf(message, offset, length) {
  const bytes = bytesOf(message);
  const beyond = offset > bytes.length ? 'offset' : offset + length > bytes.length && 'length';
  if (beyond) throw coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', `"${beyond}" is outside of buffer bounds`);
  return bytes.subarray(offset, offset + length);
}

class Socket extends EventEmitter {
  #options;
  #handle;
  #tally = native.newTally('UDPWrap');
  /** @type {'unbound' | 'binding' | 'bound' | 'closed'} */
  #state = 'unbound';
  /** @type {'none' | 'connecting' | 'connected'} */
  #peer = 'none';
  /** What waits for the binding. */
  #waiting = [];
  #sendsInFlight = 0;
  #hasRef = true;

  /** @param {any} options @param {Function} [listener] */
  constructor(options, listener) {
    super();
    const given = typeof options === 'object' && options !== null ? options : { type: options };
    if (!Object.hasOwn(FAMILIES, given.type)) {
      throw coded(TypeError, 'ERR_SOCKET_BAD_TYPE', 'Bad socket type specified. Valid types are: udp4, udp6');
    }
    this.type = given.type;
    this.#options = { ...given, ...FAMILIES[given.type] };
    if (typeof listener === 'function') this.on('message', listener);
    if (check.signal(given.signal, 'options.signal')) {
      const closer = EventEmitter.addAbortListener(given.signal, () => this.#state !== 'closed' && this.close());
      this.once('close', () => closer[Symbol.dispose]());
    }
  }

  #checkRunning() {
    if (this.#state === 'closed') throw refusal('DGRAM_NOT_RUNNING', 'Not running');
  }

  /** Calls a native function on the handle. */
  #call(syscall, call, ...args) {
    this.#checkRunning();
    if (!this.#handle) throw callError(failureOf('EBADF'), syscall);
    return attempt(syscall, () => call(this.#handle, ...args));
  }

  #resolve(host, done) {
    const { family, lookup: own } = this.#options;
    const lookUpOne = own && ((name, _, callback) => own(name, family, callback));
    lookup(host, { family, lookup: lookUpOne }, (error, found) => this.#state !== 'closed' && done(error, found?.[0]));
  }

  #whenBound(action) {
    if (this.#state === 'unbound') this.bind();
    if (this.#state === 'bound') action();
    else this.#waiting.push(action);
  }

  /** @type {(...args: any[]) => this} */
  bind(...args) {
    this.#checkRunning();
    if (this.#state !== 'unbound') throw refusal('ALREADY_BOUND', 'Socket is already bound');
    const listener = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const given = typeof args[0] === 'object' && args[0] !== null ? args[0] : { port: args[0], address: args[1] };
    const port = checkPort(given.port || 0);
    this.#state = 'binding';
    if (listener) this.once('listening', listener);
    this.#resolve(given.address || this.#options.any, (error, address) => {
      const failed = error ?? this.#open(address, port);
      const waiting = this.#waiting.splice(0);
      this.#state = failed ? 'unbound' : 'bound';
      if (failed && listener) this.off('listening', listener);
      if (failed) return this.emit('error', failed);
      this.emit('listening');
      return waiting.forEach((action) => this.#state === 'bound' && action());
    });
    return this;
  }

  /** Gives the error, if there is one. */
  #open(address, port) {
    const { reuseAddr, reusePort, ipv6Only, recvBufferSize, sendBufferSize } = this.#options;
    const binding = { reuseAddress: Boolean(reuseAddr), reusePort: Boolean(reusePort), ipv6Only: Boolean(ipv6Only) };
    const received = (failure, bytes, sender) => {
      if (failure) this.emit('error', callError(failure, 'recvmsg'));
      else this.emit('message', Buffer.from(bytes), { ...describeAddress(sender), size: bytes.byteLength });
    };
    try {
      this.#handle = native.bindUdp([address, port], binding, received);
    } catch (thrown) {
      return callError(asFailure(thrown), 'bind', address, port);
    }
    this.#setRef(this.#hasRef);
    if (recvBufferSize) this.setRecvBufferSize(recvBufferSize);
    if (sendBufferSize) this.setSendBufferSize(sendBufferSize);
    return undefined;
  }

  /** @type {(port: number, address?: any, callback?: any) => void} */
  connect(port, address, callback) {
    if (typeof address === 'function') [address, callback] = [undefined, address];
    [port, address] = [checkPort(port, 'Port', 1), check.string(address ?? '', 'address') || this.#options.loopback];
    if (this.#peer !== 'none') throw isConnected();
    this.#checkRunning();
    this.#peer = 'connecting';
    const finish = (error) => {
      if (!error) return (callback ? this.once('connect', callback) : this).emit('connect');
      return callback ? callback(error) : this.emit('error', error);
    };
    const connectTo = (error, ip) => {
      try {
        if (!error) native.connectUdp(this.#handle, [ip, port]);
      } catch (thrown) {
        error = callError(asFailure(thrown), 'connect', address, port);
      }
      this.#peer = error ? 'none' : 'connected';
      process.nextTick(finish, error);
    };
    this.#whenBound(() => this.#resolve(address, connectTo));
  }

  /** @type {() => void} */
  disconnect() {
    if (this.#peer !== 'connected') throw notConnected();
    this.#call('connect', native.connectUdp, undefined);
    this.#peer = 'none';
  }

  /** @type {(message: any, ...rest: any[]) => void} */
  send(message, ...rest) {
    const callback = rest.find((arg) => typeof arg === 'function');
    const args = rest.filter((arg) => arg !== callback);
    const hasPeer = this.#peer === 'connected';
    const isPart = typeof args[1] === 'number' && (hasPeer || args.length > 2);
    const [port, host] = isPart ? args.slice(2) : args;
    const whole = () =>
      Array.isArray(message)
        ? Buffer.concat(message.map((part) => bytesOf(part, 'buffer list arguments')))
        : bytesOf(message);
    const bytes = isPart ? partOf(message, args[0] >>> 0, args[1] >>> 0) : whole();
    if (hasPeer && (port || host)) throw isConnected();
    const to = hasPeer ? undefined : checkPort(port, 'Port', 1);
    check.string(host ?? '', 'address');
    this.#checkRunning();
    const transmit = (error, address) => {
      if (error) return process.nextTick(() => (callback ? callback(error) : this.emit('error', error)));
      this.#sendsInFlight++;
      return native.sendDatagram(this.#handle, bytes, to && [address, to], (failure) => {
        this.#sendsInFlight--;
        if (failure) callback?.(callError(failure, 'send', host, to));
        else callback?.(null, bytes.length);
      });
    };
    this.#whenBound(() => (hasPeer ? transmit() : this.#resolve(host || this.#options.loopback, transmit)));
  }

  /** @type {(callback?: Function) => this} */
  close(callback) {
    if (typeof callback === 'function') this.on('close', callback);
    if (this.#waiting.length > 0) {
      this.#waiting.push(() => this.close());
      return this;
    }
    this.#checkRunning();
    this.#state = 'closed';
    if (this.#handle) native.closeUdp(this.#handle);
    native.queueCloseCallback(() => native.setCounted(this.#tally, false));
    process.nextTick(() => this.emit('close'));
    return this;
  }

  /** @type {() => Promise<void>} */
  async [Symbol.asyncDispose]() {
    if (this.#state !== 'closed') await new Promise((resolve) => this.close(resolve));
  }

  /** @type {() => { address: string, family: string, port: number }} */
  address() {
    return describeAddress(this.#call('getsockname', native.udpAddress, false));
  }

  /** @type {() => { address: string, family: string, port: number }} */
  remoteAddress() {
    this.#checkRunning();
    if (this.#peer !== 'connected') throw notConnected();
    return describeAddress(this.#call('getpeername', native.udpAddress, true));
  }

  #setOption(name, value) {
    this.#call(name, native.setUdpOption, name, Number(value));
    return value;
  }

  /** @type {(flag: boolean) => void} */
  setBroadcast(flag) {
    this.#setOption('setBroadcast', Boolean(flag));
  }

  /** @type {(flag: boolean) => boolean} */
  setMulticastLoopback(flag) {
    return this.#setOption('setMulticastLoopback', Boolean(flag));
  }

  /** @type {(ttl: number) => number} */
  setTTL(ttl) {
    return this.#setOption('setTTL', check.number(ttl, 'ttl'));
  }

  /** @type {(ttl: number) => number} */
  setMulticastTTL(ttl) {
    return this.#setOption('setMulticastTTL', check.number(ttl, 'ttl'));
  }

  /** @type {(size: number) => void} */
  setRecvBufferSize(size) {
    this.#setOption('setRecvBufferSize', checkBufferSize(size));
  }

  /** @type {(size: number) => void} */
  setSendBufferSize(size) {
    this.#setOption('setSendBufferSize', checkBufferSize(size));
  }

  /** @type {() => number} */
  getRecvBufferSize() {
    return this.#call('uv_recv_buffer_size', native.udpBufferSize, false);
  }

  /** @type {() => number} */
  getSendBufferSize() {
    return this.#call('uv_send_buffer_size', native.udpBufferSize, true);
  }

  /** @type {() => number} */
  getSendQueueSize() {
    return this.#handle ? native.unsentDatagramBytes(this.#handle) : 0;
  }

  /** @type {() => number} */
  getSendQueueCount() {
    return this.getSendQueueSize() > 0 ? this.#sendsInFlight : 0;
  }

  /** @type {(address: string) => void} */
  setMulticastInterface(address) {
    this.#call('setMulticastInterface', native.setMulticastInterface, check.string(address, 'interfaceAddress'));
  }

  #setMembership(name, group, address) {
    const change = () => this.#call(name, native.setMembership, group, address, name === 'addMembership');
    this.#checkRunning();
    if (!isIP(check.string(group, 'multicastAddress'))) throw callError(failureOf('EINVAL'), name);
    this.#whenBound(change);
  }

  /** @type {(group: string, address?: string) => void} */
  addMembership(group, address) {
    this.#setMembership('addMembership', group, address);
  }

  /** @type {(group: string, address?: string) => void} */
  dropMembership(group, address) {
    this.#setMembership('dropMembership', group, address);
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef;
    if (this.#handle) native.refUdp(this.#handle, hasRef);
    if (this.#state !== 'closed') native.setCounted(this.#tally, hasRef);
    return this;
  }

  /** @type {() => this} */
  ref() {
    return this.#setRef(true);
  }

  /** @type {() => this} */
  unref() {
    return this.#setRef(false);
  }
}

function checkBufferSize(size) {
  if (size >>> 0 === size) return size;
  throw coded(TypeError, 'ERR_SOCKET_BAD_BUFFER_SIZE', 'Buffer size must be a positive integer');
}

Object.assign(
  Socket.prototype,
  absent('dgram.Socket', ['addSourceSpecificMembership', 'dropSourceSpecificMembership']),
);

module.exports = {
  Socket,
  /** @type {(options: any, listener?: Function) => Socket} */
  createSocket: (options, listener) => new Socket(options, listener),
};
