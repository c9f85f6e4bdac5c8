// Message ports.

const { pack, transferable, unpack } = require('../internal/clone');
const { coded } = require('../internal/errors');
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

/** @type {WeakMap<object, MessagePort>} The port on which each `BroadcastChannel` receives. */
const innerPorts = new WeakMap();

const badArgument = (message) => coded(TypeError, 'ERR_INVALID_ARG_TYPE', message);

/** @type {(port: any) => { message: unknown } | undefined} */
let receiveMessageOnPort;

class MessageEvent extends Event {
  #init;

  /** @param {string} type @param {Record<string, any>} [init] */
  constructor(type, init = {}) {
    super(type, init);
    const { data = null, origin = '', lastEventId = '', source = null, ports = [] } = init;
    this.#init = { data, origin: `${origin}`, lastEventId: `${lastEventId}`, source, ports: [...ports] };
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

/** The list may come by itself, or as the option `transfer`. */
function transferListOf(transfer) {
  if (typeof transfer !== 'object') throw badArgument('Optional transferList argument must be an iterable');
  const list = transfer[Symbol.iterator] ? transfer : (transfer.transfer ?? []);
  if (!list[Symbol.iterator]) throw badArgument('Optional options.transfer argument must be an iterable');
  return [...list];
}

/**
 * A value as it crosses to another thread.
 * @type {(value: unknown, transfer?: any, source?: MessagePort) => import('../native').Message}
 */
function toMessage(value, transfer, source) {
  const list = transfer === undefined || transfer === null ? [] : transferListOf(transfer);
  if (source && list.includes(source)) throw new DOMException('Transfer list contains source port', 'DataCloneError');
  const { plain, hosts } = pack(value, list);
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
  #isClosing = false;
  #hasClosed = false;
  #deliveredInDrain = -1;
  #hasRef = false;
  /** The loop's own port holds it only while it is listened to. */
  #hold;

  /** @param {symbol} key @param {object} handle */
  constructor(key, handle) {
    if (key !== KEY) throw coded(TypeError, 'ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called');
    super();
    this.#handle = handle;
    this.#watch(false);
    this.unref();
  }

  static {
    receiveMessageOnPort = (given) => {
      const port = innerPorts.get(given) ?? Object(given);
      if (!(#handle in port)) throw badArgument('The "port" argument must be a MessagePort instance');
      const message = port.#handle && native.takeMessage(port.#handle);
      return message && { message: fromMessage(message).data };
    };
  }

  #deliver = (message) => {
    const init = fromMessage(message);
    this.#deliveredInDrain = native.drains();
    this[dispatchValue]('message', init.data, () => new MessageEvent('message', init));
  };

  #closed = () => {
    if (this.#hasClosed) return;
    this.#hasClosed = true;
    this.unref();
    this.#handle = undefined;
    this[dispatchValue]('close', new Event('close'), () => new Event('close'));
  };

  #watch(isStarted) {
    this.#isStarted = isStarted;
    if (this.#handle && !this.#isClosing)
      native.watchPort(this.#handle, isStarted ? this.#deliver : undefined, this.#closed);
  }

  [listenersChanged](type, count) {
    if (type !== 'message' || this.#isListenedTo === count > 0) return;
    this.#isListenedTo = count > 0;
    this.#watch(count > 0);
    this.#setRef(count > 0);
  }

  [transferable]() {
    const check = () => {
      if (!this.#handle || this.#isClosing)
        throw new DOMException('MessagePort in transfer list is already detached', 'DataCloneError');
    };
    const detach = () => {
      const handle = this.#handle;
      this.unref();
      native.watchPort(handle, undefined, undefined);
      this.#handle = undefined;
      native.queueCloseCallback(this.#closed);
      return { handle, attach: () => portFor(handle) };
    };
    return { check, detach };
  }

  /** @type {(value: unknown, transfer?: any) => void} */
  postMessage(value, transfer) {
    if (arguments.length === 0)
      throw coded(TypeError, 'ERR_MISSING_ARGS', 'Not enough arguments to MessagePort.postMessage');
    const message = toMessage(value, transfer, this);
    if (this.#handle && !this.#isClosing) native.post(this.#handle, message);
    else message[1].forEach(native.closePort);
  }

  /** @type {() => void} */
  start() {
    if (!this.#isStarted) this.#watch(true);
  }

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (typeof callback === 'function') this.once('close', callback);
    const handle = this.#handle;
    if (!handle || this.#isClosing) return;
    this.#isClosing = true;
    // As in Node, a visit that is under way goes on, and the other port learns nothing before the close phase.
    if (this.#deliveredInDrain !== native.drains()) native.watchPort(handle, undefined, undefined);
    native.queueCloseCallback(() => {
      native.watchPort(handle, undefined, undefined);
      native.closePort(handle);
      this.#closed();
    });
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef && this.#handle !== undefined;
    native.setCounted(this.#tally, this.#hasRef);
    if (this.#handle) native.refPort(this.#handle, hasRef);
    if (this.#hold) native.releaseLoop(this.#hold);
    this.#hold = this.#hasRef && !this.#isStarted ? native.holdLoop() : undefined;
  }

  /** @type {() => void} */
  ref() {
    this.#setRef(true);
  }

  /** @type {() => void} */
  unref() {
    this.#setRef(false);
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

module.exports = {
  MessageChannel,
  MessageEvent,
  MessagePort,
  fromMessage,
  innerPorts,
  portFor,
  receiveMessageOnPort,
  toMessage,
};
