// The static functions of `events`, which serve emitters and event targets alike.

const EventEmitter = require('../events');
const check = require('../internal/check');
const { AbortError, invalidArgType } = require('../internal/errors');
const { Queue } = require('../internal/queue');
const { checkLimit } = require('./diagnostics');

const targets = () => require('../internal/event_target');
const isEmitter = (source) => typeof source?.on === 'function';

function notAnEmitter(name, value) {
  return invalidArgType(name, 'an instance of EventEmitter or EventTarget', value);
}

/** Adds a listener to either kind of source, and returns what removes it. */
function listen(source, name, listener, isOnce = false) {
  if (typeof source.on === 'function') {
    source[isOnce ? 'once' : 'on'](name, listener);
    return () => source.removeListener(name, listener);
  }
  if (typeof source.addEventListener !== 'function') {
    throw invalidArgType('emitter', 'an instance of EventEmitter', source);
  }
  source.addEventListener(name, listener, { once: isOnce });
  return () => source.removeEventListener(name, listener);
}

/** The signal of some options, unless it has aborted already. */
function liveSignal(options) {
  const signal = check.signal(check.object(options, 'options').signal, 'options.signal');
  if (signal?.aborted) throw new AbortError(signal);
  return signal;
}

/** @type {(signal: any, listener: (event?: any) => void) => Disposable} */
function addAbortListener(signal, listener) {
  check.signal(signal, 'signal');
  if (signal === undefined) throw invalidArgType('signal', 'an instance of AbortSignal', signal);
  check.func(listener, 'listener');
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener('abort', listener, { once: true, [targets().unstoppable]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}

/** @type {(emitter: any, signal: any, listener: () => void) => void} The signal may outlast the emitter by far. */
function onAbortUntilClose(emitter, signal, listener) {
  const aborter = addAbortListener(signal, listener);
  emitter.once('close', () => aborter[Symbol.dispose]());
}

/** Calls `fail` on an abort or an 'error' event, and returns the functions that stop watching. */
function watchFailures(source, name, signal, fail) {
  const removers = [];
  if (name !== 'error' && isEmitter(source)) removers.push(listen(source, 'error', fail));
  if (signal) removers.push(addAbortListener(signal, () => fail(new AbortError(signal)))[Symbol.dispose]);
  return removers;
}

/** @type {(source: any, name: string | symbol, options?: { signal?: any }) => Promise<any[]>} */
async function once(source, name, options = {}) {
  const signal = liveSignal(options);
  return new Promise((resolve, reject) => {
    const settle = (finish, outcome) => {
      for (const remove of removers) remove();
      finish(outcome);
    };
    const removers = [
      listen(source, name, (...args) => settle(resolve, args), true),
      ...watchFailures(source, name, signal, (error) => settle(reject, error)),
    ];
  });
}

/** @type {(source: any, name: string | symbol, options?: Record<string, any>) => AsyncIterableIterator<any[]>} */
function on(source, name, options = {}) {
  const signal = liveSignal(options);
  const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  check.integer(high, 'options.highWaterMark', 1);
  check.integer(low, 'options.lowWaterMark', 1);
  const events = new Queue();
  const readers = new Queue();
  const failures = [];
  let isPaused = false;
  let isClosed = false;

  function deliver(...args) {
    if (readers.size > 0) {
      readers.shift().resolve({ value: args, done: false });
      return;
    }
    events.push(args);
    if (events.size > high && !isPaused) {
      isPaused = true;
      source.pause();
    }
  }

  function close() {
    isClosed = true;
    isPaused = false;
    for (const remove of removers.splice(0)) remove();
    const result = { value: undefined, done: true };
    for (const reader of readers.takeAll()) reader.resolve(result);
    return Promise.resolve(result);
  }

  function fail(error) {
    if (readers.size > 0) readers.shift().reject(error);
    else failures.push(error);
    close();
  }

  function next() {
    if (events.size > 0) {
      const value = events.shift();
      if (isPaused && events.size < low) {
        isPaused = false;
        source.resume();
      }
      return Promise.resolve({ value, done: false });
    }
    if (failures.length > 0) return Promise.reject(failures.pop());
    return isClosed ? close() : new Promise((resolve, reject) => readers.push({ resolve, reject }));
  }

  const removers = [
    listen(source, name, deliver),
    ...watchFailures(source, name, signal, fail),
    ...(options.close ?? []).map((closing) => listen(source, closing, close)),
  ];
  /** @type {any} */
  const iterator = {
    next,
    return: close,
    throw(error) {
      if (!(error instanceof Error)) throw invalidArgType('EventEmitter.AsyncIterator', 'an instance of Error', error);
      fail(error);
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}

/** @type {(source: any, name: string | symbol) => Function[]} */
function getEventListeners(source, name) {
  if (typeof source?.listeners === 'function') return source.listeners(name);
  const registry = targets().registryOf(source);
  if (!registry) throw notAnEmitter('emitter', source);
  return registry.listeners(String(name));
}

/** @type {(source: any) => number} */
function getMaxListeners(source) {
  if (typeof source?.getMaxListeners === 'function') return source.getMaxListeners();
  const registry = targets().registryOf(source);
  if (!registry) throw notAnEmitter('emitter', source);
  return registry.maxListeners;
}

/** @type {(limit?: number, ...sources: any[]) => void} */
function setMaxListeners(limit = EventEmitter.defaultMaxListeners, ...sources) {
  checkLimit(limit, 'setMaxListeners');
  if (sources.length === 0) EventEmitter.defaultMaxListeners = limit;
  for (const source of sources) {
    const registry = targets().registryOf(source);
    if (registry) registry.maxListeners = limit;
    else if (typeof source?.setMaxListeners === 'function') source.setMaxListeners(limit);
    else throw notAnEmitter('eventTargets', source);
  }
}

/** @type {(source: any, name: string | symbol) => number} */
function listenerCount(source, name) {
  if (typeof source?.listenerCount === 'function') return source.listenerCount(name);
  return getEventListeners(source, name).length;
}

module.exports = {
  addAbortListener,
  getEventListeners,
  getMaxListeners,
  listenerCount,
  on,
  onAbortUntilClose,
  once,
  setMaxListeners,
};
