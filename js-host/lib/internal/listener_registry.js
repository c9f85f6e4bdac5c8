// The listeners of one EventTarget, and the calling of them.

const EventEmitter = require('../events');
const { dispatchStateOf } = require('./event');

/** A target may have a method `[listenersChanged](type, count)`, called after each addition and removal. */
const listenersChanged = Symbol('listenersChanged');

/**
 * @typedef {object} Entry
 * @property {any} listener
 * @property {boolean} [capture]
 * @property {boolean} [once]
 * @property {boolean} [passive]
 * @property {boolean} [takesValue] Node's style: it gets the plain value rather than the event.
 * @property {boolean} [isUnstoppable] It runs even after `stopImmediatePropagation`.
 * @property {boolean} [isRemoved]
 * @property {() => void} [onRemoved]
 * @property {Entry} [previous]
 * @property {Entry} [next] A dispatch follows these links, as the list may change under it.
 */

function throwLater(error) {
  process.nextTick(() => {
    throw error;
  });
}

function callListener(listener, target, argument) {
  try {
    const result = typeof listener === 'function' ? listener.call(target, argument) : listener.handleEvent?.(argument);
    if (typeof result?.then === 'function') result.then(undefined, throwLater);
  } catch (error) {
    throwLater(error);
  }
}

/** The entries of one type, in order. Each is found, added and removed in constant time. */
class EntryList {
  /** @type {Entry | undefined} */
  first;
  #last;
  #bubbling = new Map();
  #capturing = new Map();

  get size() {
    return this.#bubbling.size + this.#capturing.size;
  }

  #index(capture) {
    return capture ? this.#capturing : this.#bubbling;
  }

  find(listener, capture) {
    return this.#index(capture).get(listener);
  }

  add(entry) {
    this.#index(entry.capture).set(entry.listener, entry);
    entry.previous = this.#last;
    if (this.#last) this.#last.next = entry;
    else this.first = entry;
    this.#last = entry;
  }

  remove({ listener, capture, previous, next }) {
    this.#index(capture).delete(listener);
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
  }

  toArray() {
    const entries = [];
    for (let entry = this.first; entry; entry = entry.next) entries.push(entry);
    return entries;
  }
}

class ListenerRegistry {
  maxListeners = EventEmitter.defaultMaxListeners;
  /** @type {Map<string, EntryList>} */
  #entries = new Map();
  #hasWarned = false;
  #target;

  /** @param {any} target */
  constructor(target) {
    this.#target = target;
  }

  /** @type {() => string[]} */
  types() {
    return [...this.#entries.keys()];
  }

  /** @type {(type: string) => any[]} */
  listeners(type) {
    return (
      this.#entries
        .get(type)
        ?.toArray()
        .map((entry) => entry.listener) ?? []
    );
  }

  #find(type, listener, capture) {
    return this.#entries.get(type)?.find(listener, capture);
  }

  /**
   * False if the listener is there already.
   * @type {(type: string, entry: Entry) => boolean}
   */
  add(type, entry) {
    if (this.#find(type, entry.listener, entry.capture)) return false;
    if (!this.#entries.has(type)) this.#entries.set(type, new EntryList());
    const entries = this.#entries.get(type);
    entries.add(entry);
    const count = entries.size;
    if (this.maxListeners > 0 && count > this.maxListeners && !this.#hasWarned) {
      this.#hasWarned = true;
      require('../events/diagnostics').warnOfLeak(this.#target, type, count, this.maxListeners);
    }
    this.#target[listenersChanged]?.(type, count);
    return true;
  }

  /** @type {(type: string, listener: any, capture?: boolean) => void} */
  remove(type, listener, capture) {
    const entry = this.#find(type, listener, capture);
    if (!entry) return;
    const entries = this.#entries.get(type);
    entries.remove(entry);
    if (entries.size === 0) this.#entries.delete(type);
    entry.isRemoved = true;
    entry.onRemoved?.();
    this.#target[listenersChanged]?.(type, entries.size);
  }

  /** @type {(type: string) => void} */
  clear(type) {
    for (const entry of this.#entries.get(type)?.toArray() ?? []) this.remove(type, entry.listener, entry.capture);
  }

  /**
   * The event is made only if some listener wants one. True if there were listeners.
   * @type {(type: string, value: unknown, makeEvent: () => any) => boolean}
   */
  dispatch(type, value, makeEvent) {
    const first = this.#entries.get(type)?.first;
    let event;
    let state;
    for (let entry = first, next; entry; entry = next) {
      ({ next } = entry);
      if (entry.isRemoved || (state?.isStopped && !entry.isUnstoppable)) continue;
      if (entry.once) this.remove(type, entry.listener, entry.capture);
      if (!entry.takesValue) {
        event ??= makeEvent();
        state = dispatchStateOf(event);
        Object.assign(state, { target: this.#target, isActive: true, isPassive: entry.passive });
      }
      callListener(entry.listener, this.#target, entry.takesValue ? value : event);
    }
    if (state) Object.assign(state, { isActive: false, isPassive: false });
    return first !== undefined;
  }
}

module.exports = { ListenerRegistry, listenersChanged };
