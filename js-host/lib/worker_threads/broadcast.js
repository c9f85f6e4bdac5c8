// Channels that reach all others of the same name, in any thread.

const { missingArgs } = require('../internal/errors');
const { EventTarget, defineEventHandler } = require('../internal/event_target');
const native = require('../native');
const { MessageEvent, innerPorts, portFor, toMessage } = require('./port');

class BroadcastChannel extends EventTarget {
  #name;
  #port;
  /** Undefined once it is closed. */
  #membership;

  /** @param {unknown} name */
  constructor(name) {
    if (arguments.length === 0) throw missingArgs('name');
    super();
    this.#name = `${name}`;
    const [membership, handle] = native.joinBroadcast(this.#name);
    this.#membership = membership;
    this.#port = portFor(handle).on('message', (data) => this.dispatchEvent(new MessageEvent('message', { data })));
    innerPorts.set(this, this.#port);
  }

  /** @type {string} */
  get name() {
    return this.#name;
  }

  /** @type {(message: unknown) => void} */
  postMessage(message) {
    if (arguments.length === 0) throw missingArgs('message');
    if (!this.#membership) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    native.broadcast(this.#membership, toMessage(message)[0]);
  }

  /** @type {() => void} */
  close() {
    this.#membership = undefined;
    this.#port.removeAllListeners('message').close();
  }

  /** @type {() => this} */
  ref() {
    this.#port.ref();
    return this;
  }

  /** @type {() => this} */
  unref() {
    this.#port.unref();
    return this;
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const shown = { name: this.#name, active: this.#membership !== undefined };
    return depth < 0 ? 'BroadcastChannel' : `BroadcastChannel ${inspect(shown, options)}`;
  }
}

for (const type of ['message', 'messageerror']) defineEventHandler(BroadcastChannel.prototype, type);

module.exports = { BroadcastChannel };
