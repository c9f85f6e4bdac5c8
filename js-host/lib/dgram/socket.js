// A datagram socket, from its binding to its closing.

const { Buffer } = require('../buffer');
const EventEmitter = require('../events');
const { adopting, callable } = require('../internal/callable');
const check = require('../internal/check');
const { coded, missingArgs, notSupported } = require('../internal/errors');
const { asFailure, attempt, callError, failureOf } = require('../internal/system_error');
const native = require('../native');
const { checkPort, describeAddress, isIP, lookup } = require('../net/address');
const { sendArguments } = require('./message');
const { CALL, optionMethods } = require('./options');

const FAMILIES = {
  udp4: { family: 4, any: '0.0.0.0', loopback: '127.0.0.1' },
  udp6: { family: 6, any: '::', loopback: '::1' },
};

const refusal = (code, message) => coded(Error, `ERR_SOCKET_${code}`, message);
const notConnected = () => refusal('DGRAM_NOT_CONNECTED', 'Not connected');
const isConnected = () => refusal('DGRAM_IS_CONNECTED', 'Already connected');

function checkOptions(options) {
  if (!Object.hasOwn(FAMILIES, options.type))
    throw coded(TypeError, 'ERR_SOCKET_BAD_TYPE', 'Bad socket type specified. Valid types are: udp4, udp6');
  if (options.lookup !== undefined) check.func(options.lookup, 'lookup');
  for (const name of ['recvBufferSize', 'sendBufferSize']) {
    check.integer(options[name] || 0, `options.${name}`, 0, 2 ** 32 - 1);
  }
  for (const name of ['receiveBlockList', 'sendBlockList']) {
    if (options[name]) throw notSupported(`The option '${name}' of dgram.Socket`);
  }
}

class Socket extends adopting(EventEmitter) {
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
    checkOptions(given);
    this.type = given.type;
    this.#options = { ...given, ...FAMILIES[given.type] };
    if (typeof listener === 'function') this.on('message', listener);
    if (check.signal(given.signal, 'options.signal')) {
      require('../events/helpers').onAbortUntilClose(
        this,
        given.signal,
        () => this.#state !== 'closed' && this.close(),
      );
    }
  }

  #checkRunning() {
    if (this.#state === 'closed') throw refusal('DGRAM_NOT_RUNNING', 'Not running');
  }

  /** Calls a native function on the handle. */
  [CALL](syscall, call, ...args) {
    this.#checkRunning();
    if (!this.#handle) throw callError(failureOf('EBADF'), syscall);
    return attempt(syscall, () => call(this.#handle, ...args));
  }

  #resolve(host, done) {
    const { family, lookup: own } = this.#options;
    const found = (error, address) => this.#state !== 'closed' && done(error, address);
    if (own) own(host, family, found);
    else lookup(host, { family }, (error, addresses) => found(error, addresses?.[0]));
  }

  /** Gives the error for an address that is not of this socket's family. */
  #refusalOf(address, syscall, host, port) {
    return isIP(address) === this.#options.family ? undefined : callError(failureOf('EINVAL'), syscall, host, port);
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
    if (given.fd !== undefined) throw notSupported('Binding a dgram.Socket to a descriptor');
    const port = checkPort(given.port || 0);
    this.#state = 'binding';
    if (listener) this.once('listening', listener);
    this.#resolve(given.address || this.#options.any, (error, address) => {
      const failed = error ?? this.#refusalOf(address, 'bind', address, port) ?? this.#open(address, port);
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
      error ??= this.#refusalOf(ip, 'connect', address, port);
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
    this[CALL]('connect', native.connectUdp, undefined);
    this.#peer = 'none';
  }

  /** @type {(message: any, ...rest: any[]) => void} */
  send(message, ...rest) {
    const hasPeer = this.#peer === 'connected';
    const { bytes, port, host, callback } = sendArguments(message, rest, hasPeer);
    if (hasPeer && (port || host)) throw isConnected();
    const to = hasPeer ? undefined : checkPort(port, 'Port', 1);
    check.string(host ?? '', 'address');
    this.#checkRunning();
    const transmit = (error, address) => {
      if (error) return process.nextTick(() => (callback ? callback(error) : this.emit('error', error)));
      const refused = to && this.#refusalOf(address, 'send', host, to);
      if (refused) return process.nextTick(() => callback?.(refused));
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
    return describeAddress(this[CALL]('getsockname', native.udpAddress, false));
  }

  /** @type {() => { address: string, family: string, port: number }} */
  remoteAddress() {
    this.#checkRunning();
    if (this.#peer !== 'connected') throw notConnected();
    return describeAddress(this[CALL]('getpeername', native.udpAddress, true));
  }

  /** @type {() => number} */
  getSendQueueSize() {
    return this.#handle ? native.unsentDatagramBytes(this.#handle) : 0;
  }

  /** @type {() => number} */
  getSendQueueCount() {
    return this.getSendQueueSize() > 0 ? this.#sendsInFlight : 0;
  }

  #setMembership(name, group, address) {
    const change = () => this[CALL](name, native.setMembership, group, address, name === 'addMembership');
    this.#checkRunning();
    if (!group) throw missingArgs('multicastAddress');
    if (!isIP(group)) throw callError(failureOf('EINVAL'), name);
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
Object.assign(Socket.prototype, optionMethods);

module.exports = { Socket: callable(Socket) };
