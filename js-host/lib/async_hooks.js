// Values that follow asynchronous work.

const { enter, runIn } = require('./async_hooks/frames');
const check = require('./internal/check');
const { absent } = require('./internal/errors');
const native = require('./native');

let lastId = 1;

class AsyncResource {
  #frame = native.frame();
  #id = ++lastId;

  /** @param {string} type */
  constructor(type) {
    check.string(type, 'type');
  }

  /** @type {(fn: Function, type?: string, self?: unknown) => Function} */
  static bind(fn, type, self) {
    return new AsyncResource(type ?? 'bound-anonymous-fn').bind(fn, self);
  }

  /** @type {(fn: Function, self?: unknown) => Function} */
  bind(fn, self) {
    const run = this.runInAsyncScope.bind(this, check.func(fn, 'fn'));
    const bound = function (...args) {
      return run(self === undefined ? this : self, ...args);
    };
    return Object.defineProperty(bound, 'length', { value: fn.length });
  }

  /** @type {(fn: Function, self?: unknown, ...args: unknown[]) => any} */
  runInAsyncScope(fn, self, ...args) {
    return runIn(this.#frame, fn, self, args);
  }

  /** @type {() => this} */
  emitDestroy() {
    return this;
  }

  /** @type {() => number} */
  asyncId() {
    return this.#id;
  }
}

class AsyncLocalStorage {
  #options;

  /** @param {{ defaultValue?: unknown, name?: string }} [options] */
  constructor(options = {}) {
    this.#options = { ...check.object(options, 'options') };
  }

  /** @type {(fn: Function) => Function} */
  static bind(fn) {
    return AsyncResource.bind(fn);
  }

  /** @type {() => Function} */
  static snapshot() {
    return AsyncResource.bind((callback, ...args) => callback(...args));
  }

  /** @type {string} */
  get name() {
    return this.#options.name ?? '';
  }

  /** @type {() => unknown} */
  getStore() {
    const frame = native.frame();
    return frame?.has(this) ? frame.get(this) : this.#options.defaultValue;
  }

  /** @type {(store: unknown, callback: Function, ...args: unknown[]) => any} */
  run(store, callback, ...args) {
    const outer = native.frame();
    const [before, inner] = [this.getStore(), new Map(outer).set(this, store)];
    enter(inner);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      // What another storage has entered meanwhile stays.
      if (native.frame() === inner) enter(outer);
      else this.enterWith(before);
    }
  }

  /** @type {(callback: Function, ...args: unknown[]) => any} */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  /** @type {(store: unknown) => void} */
  enterWith(store) {
    enter(new Map(native.frame()).set(this, store));
  }

  /** @type {() => void} */
  disable() {
    native.frame()?.delete(this);
  }
}

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  ...absent('async_hooks', ['createHook', 'executionAsyncId', 'executionAsyncResource', 'triggerAsyncId']),
};
