// EventTarget, and NodeEventTarget, which adds the methods of an emitter to it.

const check = require('./check');
const { coded, invalidArgType, missingArgs } = require('./errors');
const { CustomEvent, Event, dispatchStateOf } = require('./event');
const { ListenerRegistry, listenersChanged } = require('./listener_registry');
const { describeInterface } = require('./web_interface');

/** @type {any} */
const dispatchValue = Symbol('dispatchValue');
/** An option of `addEventListener`: the listener runs even after `stopImmediatePropagation`. */
const unstoppable = Symbol('unstoppable');

/**
 * Undefined for anything but an EventTarget.
 * @type {(value: any) => InstanceType<typeof ListenerRegistry> | undefined}
 */
let registryOf;

function ownRegistry(target) {
  const registry = registryOf(target);
  if (!registry) throw coded(TypeError, 'ERR_INVALID_THIS', 'Value of "this" must be of type EventTarget');
  return registry;
}

/** False for null and undefined, which are ignored. */
function isListener(listener) {
  if (listener === null || listener === undefined) return false;
  if (Object(listener) !== listener) throw invalidArgType('listener', 'an instance of EventListener', listener);
  return true;
}

function listenerOptions(options) {
  if (typeof options === 'boolean') return { capture: options };
  return typeof options === 'function' ? options : check.object(options ?? {}, 'options');
}

function addListener(target, type, listener, options, takesValue) {
  const registry = ownRegistry(target);
  const { capture, once, passive, signal, [unstoppable]: isUnstoppable } = listenerOptions(options);
  check.signal(signal, 'options.signal');
  if (!isListener(listener)) {
    const message = `addEventListener called with ${listener} which has no effect.`;
    process.emitWarning(Object.assign(new Error(message), { name: 'AddEventListenerArgumentTypeWarning' }));
    return;
  }
  if (signal?.aborted) return;
  const remove = () => registry.remove(type, listener, capture);
  const onRemoved = () => signal?.removeEventListener('abort', remove);
  const isNew = registry.add(type, { listener, capture, once, passive, takesValue, isUnstoppable, onRemoved });
  if (isNew) signal?.addEventListener('abort', remove, { once: true, [unstoppable]: true });
}

class EventTarget {
  #registry = new ListenerRegistry(this);

  static {
    registryOf = (value) => (Object(value) === value && #registry in value ? value.#registry : undefined);
  }

  /** @type {(type: string, listener: any, options?: any) => void} */
  addEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    addListener(this, `${type}`, listener, options, false);
  }

  /** @type {(type: string, listener: any, options?: any) => void} */
  removeEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    if (isListener(listener)) ownRegistry(this).remove(`${type}`, listener, options?.capture === true);
  }

  /** @type {(event: any) => boolean} */
  dispatchEvent(event) {
    const registry = ownRegistry(this);
    if (arguments.length === 0) throw missingArgs('event');
    const state = dispatchStateOf(event);
    if (!state) throw invalidArgType('event', 'an instance of Event', event);
    if (state.isActive) {
      throw coded(Error, 'ERR_EVENT_RECURSION', `The event "${event.type}" is already being dispatched`);
    }
    state.target = this;
    registry.dispatch(event.type, event, () => event);
    return !event.defaultPrevented;
  }
}

class NodeEventTarget extends EventTarget {
  /**
   * Gives `value` to the listeners added with `on`, and the result of `makeEvent` to the others.
   * @type {(type: string, value: unknown, makeEvent?: () => object) => boolean}
   */
  [dispatchValue](type, value, makeEvent = () => new CustomEvent(type, { detail: value })) {
    return ownRegistry(this).dispatch(type, value, makeEvent);
  }

  /** @type {(type: string, value?: unknown) => boolean} */
  emit(type, value) {
    return this[dispatchValue](check.string(type, 'type'), value);
  }

  /** @type {(type: string, listener: any) => this} */
  on(type, listener) {
    addListener(this, `${type}`, listener, undefined, true);
    return this;
  }

  /** @type {(type: string, listener: any) => this} */
  addListener(type, listener) {
    return this.on(type, listener);
  }

  /** @type {(type: string, listener: any) => this} */
  once(type, listener) {
    addListener(this, `${type}`, listener, { once: true }, true);
    return this;
  }

  /** @type {(type: string, listener: any, options?: any) => this} */
  off(type, listener, options) {
    this.removeEventListener(type, listener, options);
    return this;
  }

  /** @type {(type: string, listener: any, options?: any) => this} */
  removeListener(type, listener, options) {
    return this.off(type, listener, options);
  }

  /** @type {(type?: string) => this} */
  removeAllListeners(type) {
    const registry = ownRegistry(this);
    for (const name of type === undefined ? registry.types() : [`${type}`]) registry.clear(name);
    return this;
  }

  /** @type {(type: string) => number} */
  listenerCount(type) {
    return ownRegistry(this).listeners(String(type)).length;
  }

  /** @type {() => string[]} */
  eventNames() {
    return ownRegistry(this).types();
  }

  /** @type {(limit: number) => void} */
  setMaxListeners(limit) {
    require('../events').setMaxListeners(limit, this);
  }

  /** @type {() => number} */
  getMaxListeners() {
    return ownRegistry(this).maxListeners;
  }
}

/**
 * Adds an accessor such as `onabort`. The handler keeps its place among the listeners when it is replaced.
 * @type {(prototype: object, type: string) => void}
 */
function defineEventHandler(prototype, type) {
  const slots = new WeakMap();
  Object.defineProperty(prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get() {
      return slots.get(this)?.handler ?? null;
    },
    set(handler) {
      const slot = slots.get(this) ?? { listener: (event) => slot.handler.call(this, event) };
      slots.set(this, Object.assign(slot, { handler }));
      if (typeof handler === 'function') this.addEventListener(type, slot.listener);
      else this.removeEventListener(type, slot.listener);
    },
  });
}

describeInterface(EventTarget, []);

module.exports = {
  CustomEvent,
  Event,
  EventTarget,
  NodeEventTarget,
  defineEventHandler,
  dispatchValue,
  listenersChanged,
  registryOf,
  unstoppable,
};
