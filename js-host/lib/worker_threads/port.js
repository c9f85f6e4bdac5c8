// Message ports.

const { pack, transferable, unpack } = require('../internal/clone');
const { coded, invalidArgType, missingArgs } = require('../internal/errors');
const {
  Event,
  NodeEventTarget,
  defineEventHandler,
  dispatchValue,
  listenersChanged,
} = require('../internal/event_target');
const native = require('../native');

/** Only this module makes ports. */
const KEY = Symbol('key');

/** @type {(port: any) => { message: unknown } | undefined} */
let receiveMessageOnPort;

class MessageEvent extends Event {
  #init;

  /** @param {string} type @param {Record<string, any>} [init] */
  constructor(type, init = {}) {
    super(type, init);
    this.#init = { data: null, origin: '', lastEventId: '', source: null, ports: [], ...init };
  }

  static {
    for (const name of ['data', 'origin', 'lastEventId', 'source', 'ports']) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.#init[name];
        },
        enumerable: true,
      });
    }
  }
}

/** @type {(handle: object) => MessagePort} */
const portFor = (handle) => new MessagePort(KEY, handle);

/**
 * A value as it crosses to another thread.
 * @type {(value: unknown, transfer?: any) => import('../native').Message}
 */
function toMessage(value, transfer) {
  const list = transfer?.[Symbol.iterator] ? transfer : (transfer?.transfer ?? []);
  if (typeof (transfer ?? {}) !== 'object' || !list[Symbol.iterator]) {
    throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'Optional transferList argument must be an iterable');
  }
  const { plain, hosts } = pack(value, [...list]);
  return [plain, hosts.map(({ handle }) => handle)];
}

/** @type {(message: import('../native').Message) => { data: any, ports: MessagePort[] }} */
function fromMessage([plain, handles]) {
  const ports = handles.map(portFor);
  return { data: unpack(plain, ports), ports };
}

class MessagePort extends NodeEventTarget {
  /** Undefined once it is closed or transferred. */
  #handle;
  #tally = native.newTally('MessagePort');
  #isStarted = false;
  #isListenedTo = false;
  #hasRef = false;

  /** @param {symbol} key @param {object} handle */
  constructor(key, handle) {
    if (key !== KEY) throw coded(TypeError, 'ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called');
    super();
    this.#handle = handle;
    this.#watch(false);
    this.unref();
  }

  static {
    receiveMessageOnPort = (port) => {
      if (!(Object(port) === port && #handle in port)) throw invalidArgType('port', 'an instance of MessagePort', port);
      const message = port.#handle && native.takeMessage(port.#handle);
      return message && { message: fromMessage(message).data };
    };
  }

  #deliver = (message) => {
    const init = fromMessage(message);
    this[dispatchValue]('message', init.data, () => new MessageEvent('message', init));
  };

  #closed = () => {
    this.unref();
    this.#handle = undefined;
    this[dispatchValue]('close', new Event('close'), () => new Event('close'));
  };

  #watch(isStarted) {
    this.#isStarted = isStarted;
    if (this.#handle) native.watchPort(this.#handle, isStarted ? this.#deliver : undefined, this.#closed);
  }

  [listenersChanged](type, count) {
    if (type !== 'message' || this.#isListenedTo === count > 0) return;
    this.#isListenedTo = count > 0;
    this.#watch(count > 0);
    this.#setRef(count > 0);
  }

  [transferable]() {
    const check = () => {
      if (!this.#handle) throw new DOMException('MessagePort in transfer list is already detached', 'DataCloneError');
    };
    const detach = () => {
      const handle = this.unref().#handle;
      native.watchPort(handle, undefined, undefined);
      this.#handle = undefined;
      native.queueCloseCallback(this.#closed);
      return { handle, attach: () => portFor(handle) };
    };
    return { check, detach };
  }

  /** @type {(value: unknown, transfer?: any) => void} */
  postMessage(value, transfer) {
    if (arguments.length === 0) throw missingArgs('value');
    if (Array.isArray(transfer) && transfer.includes(this))
      throw new DOMException('Transfer list contains source port', 'DataCloneError');
    const message = toMessage(value, transfer);
    if (this.#handle) native.post(this.#handle, message);
    else message[1].forEach(native.closePort);
  }

  /** @type {() => void} */
  start() {
    if (!this.#isStarted) this.#watch(true);
  }

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (typeof callback === 'function') this.once('close', callback);
    if (this.#handle) native.closePort(this.#handle);
    this.#handle = undefined;
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef && this.#handle !== undefined;
    native.setCounted(this.#tally, this.#hasRef);
    if (this.#handle) native.refPort(this.#handle, hasRef);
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

  /** @type {() => boolean} */
  hasRef() {
    return this.#hasRef;
  }
}

for (const type of ['message', 'messageerror']) defineEventHandler(MessagePort.prototype, type);

class MessageChannel {
  constructor() {
    const [port1, port2] = native.newChannel().map(portFor);
    Object.assign(this, { port1, port2 });
  }
}

module.exports = { MessageChannel, MessageEvent, MessagePort, fromMessage, portFor, receiveMessageOnPort, toMessage };
