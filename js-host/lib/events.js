// EventEmitter. It is loaded at every start, so its static helpers are loaded on first use.

/** @typedef {(...args: any[]) => any} Listener */
/** @typedef {string | symbol} Name */

const followers = require('./internal/followers');

const STATE = Symbol('state');
const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');

const defaults = { maxListeners: 10, captureRejections: false };

const check = () => require('./internal/check');
const diagnostics = () => require('./events/diagnostics');

/** @param {unknown} listener */
function checkListener(listener) {
  if (typeof listener !== 'function') check().func(listener, 'listener');
}

/** @param {any} emitter */
function createState(emitter) {
  // A list of listeners only grows at its end, or is replaced, so that an emit in progress keeps those it began with.
  const state = { lists: Object.create(null), maxListeners: undefined, captures: undefined, warned: undefined };
  Object.defineProperty(emitter, STATE, { value: state, configurable: true });
  return state;
}

/** The constructor need not have run. */
const stateOf = (emitter) => emitter[STATE] ?? createState(emitter);
const listOf = (emitter, name) => emitter[STATE]?.lists[name];
const unwrap = (listener) => listener.listener ?? listener;
const matches = (entry, listener) => entry === listener || entry.listener === listener;

/**
 * A function rather than a class, so that `EventEmitter.call(this)` works.
 * @type {any}
 */
const EventEmitter = function EventEmitter(options) {
  const state = Object.hasOwn(this, STATE) ? this[STATE] : createState(this);
  state.captures = options?.captureRejections
    ? check().boolean(options.captureRejections, 'options.captureRejections')
    : defaults.captureRejections;
};

function add(emitter, name, listener, atFront) {
  checkListener(listener);
  followers.listenerAdded?.(listener, emitter, name);
  const state = stateOf(emitter);
  if (state.lists.newListener) emitter.emit('newListener', name, unwrap(listener));
  const others = state.lists[name];
  if (!others) {
    state.lists[name] = [listener];
    return emitter;
  }
  const count = others.length + 1;
  if (atFront) state.lists[name] = [listener, ...others];
  else others.push(listener);
  const limit = state.maxListeners ?? defaults.maxListeners;
  if (limit > 0 && count > limit && !state.warned?.has(name)) {
    (state.warned ??= new Set()).add(name);
    diagnostics().warnOfLeak(emitter, name, count, limit);
  }
  return emitter;
}

function singleUse(emitter, name, listener) {
  checkListener(listener);
  let isSpent = false;
  const wrapper = (...args) => {
    if (isSpent) return undefined;
    isSpent = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

function reportRejection(emitter, error, name, args) {
  if (typeof emitter[captureRejectionSymbol] === 'function') {
    emitter[captureRejectionSymbol](error, name, ...args);
    return;
  }
  // Capturing the rejection of an 'error' listener would go round for ever.
  const state = emitter[STATE];
  const { captures } = state;
  state.captures = false;
  try {
    emitter.emit('error', error);
  } finally {
    state.captures = captures;
  }
}

function captureRejection(emitter, result, name, args) {
  try {
    const { then } = result;
    if (typeof then !== 'function') return;
    then.call(result, undefined, (error) => process.nextTick(reportRejection, emitter, error, name, args));
  } catch (error) {
    emitter.emit('error', error);
  }
}

const methods = {
  /** @type {(limit: number) => any} */
  setMaxListeners(limit) {
    stateOf(this).maxListeners = diagnostics().checkLimit(limit, 'setMaxListeners');
    return this;
  },

  /** @type {() => number} */
  getMaxListeners() {
    return this[STATE]?.maxListeners ?? defaults.maxListeners;
  },

  /** @type {(name: Name, ...args: any[]) => boolean} */
  emit(name, ...args) {
    const state = this[STATE];
    if (name === 'error') {
      if (state?.lists[errorMonitor]) this.emit(errorMonitor, ...args);
      if (!state?.lists.error) throw diagnostics().unhandledError(args[0]);
    }
    const list = state?.lists[name];
    if (list === undefined) return false;
    const { callListener } = followers;
    for (let index = 0, count = list.length; index < count; index++) {
      const result = callListener ? callListener(list[index], this, name, args) : list[index].apply(this, args);
      if (result && (state.captures ?? defaults.captureRejections)) captureRejection(this, result, name, args);
    }
    return true;
  },

  /** @type {(name: Name, listener: Listener) => any} */
  addListener(name, listener) {
    return add(this, name, listener, false);
  },

  /** @type {(name: Name, listener: Listener) => any} */
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },

  /** @type {(this: any, name: Name, listener: Listener) => any} */
  once(name, listener) {
    this.on(name, singleUse(this, name, listener));
    return this;
  },

  /** @type {(this: any, name: Name, listener: Listener) => any} */
  prependOnceListener(name, listener) {
    this.prependListener(name, singleUse(this, name, listener));
    return this;
  },

  /** @type {(this: any, name: Name, listener: Listener) => any} */
  removeListener(name, listener) {
    checkListener(listener);
    const list = listOf(this, name);
    const index = list?.findLastIndex((entry) => matches(entry, listener)) ?? -1;
    if (index < 0) return this;
    const { lists, warned } = this[STATE];
    if (list.length === 1) delete lists[name];
    else lists[name] = list.toSpliced(index, 1);
    if (list.length <= 2) warned?.delete(name);
    if (lists.removeListener) this.emit('removeListener', name, list.length === 1 ? unwrap(list[0]) : listener);
    return this;
  },

  /** @type {(this: any, ...only: [name?: Name]) => any} */
  removeAllListeners(...only) {
    const state = stateOf(this);
    const names = only.length > 0 ? [only[0]] : Reflect.ownKeys(state.lists);
    if (!state.lists.removeListener) {
      for (const name of names) {
        delete state.lists[name];
        state.warned?.delete(name);
      }
    } else if (only.length > 0) {
      for (const listener of listOf(this, only[0])?.toReversed() ?? []) this.removeListener(only[0], listener);
    } else {
      for (const name of names) if (name !== 'removeListener') this.removeAllListeners(name);
      this.removeAllListeners('removeListener');
      state.lists = Object.create(null);
    }
    return this;
  },

  /** @type {(name: Name) => Listener[]} */
  listeners(name) {
    return listOf(this, name)?.map(unwrap) ?? [];
  },

  /** @type {(name: Name) => Listener[]} */
  rawListeners(name) {
    return listOf(this, name)?.slice() ?? [];
  },

  /** @type {(name: Name, listener?: Listener) => number} */
  listenerCount(name, listener) {
    const list = listOf(this, name);
    if (!list) return 0;
    return listener ? list.filter((entry) => matches(entry, listener)).length : list.length;
  },

  /** @type {() => Name[]} */
  eventNames() {
    return Reflect.ownKeys(this[STATE]?.lists ?? {});
  },
};

// Assigned, and so enumerable: scripts mix the prototype into objects of their own.
Object.assign(EventEmitter.prototype, methods, { on: methods.addListener, off: methods.removeListener });
Object.assign(EventEmitter, { EventEmitter, errorMonitor, captureRejectionSymbol, usingDomains: false });

const HELPERS = [
  'addAbortListener',
  'getEventListeners',
  'getMaxListeners',
  'listenerCount',
  'on',
  'once',
  'setMaxListeners',
];
for (const name of HELPERS) EventEmitter[name] = (...args) => require('./events/helpers')[name](...args);

require('./internal/lazy').defineLazily(EventEmitter, {
  EventEmitterAsyncResource: () => require('./events/in_resource'),
});

Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaults.maxListeners,
    set(limit) {
      defaults.maxListeners = diagnostics().checkLimit(limit, 'defaultMaxListeners');
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => defaults.captureRejections,
    set(captures) {
      defaults.captureRejections = check().boolean(captures, 'EventEmitter.captureRejections');
    },
  },
});

module.exports = EventEmitter;
