// Timers as promises.

const check = require('../internal/check');
const { AbortError, coded } = require('../internal/errors');
const timers = require('../timers');

/** @typedef {{ signal?: any, ref?: boolean }} Options */

/** @type {(delay: unknown, options: Options) => Options} */
function checked(delay, options) {
  if (delay !== undefined) check.number(delay, 'delay');
  const { signal, ref = true } = check.object(options, 'options');
  check.signal(signal, 'options.signal');
  check.boolean(ref, 'options.ref');
  if (signal?.aborted) throw new AbortError(signal);
  return { signal, ref };
}

/** @type {(delay: unknown, options: Options, schedule: (resolve: Function) => any) => Promise<any>} */
function scheduled(delay, options, schedule) {
  let signal, abort;
  const promise = new Promise((resolve, reject) => {
    const settings = checked(delay, options);
    const timer = schedule(resolve);
    if (!settings.ref) timer.unref();
    signal = settings.signal;
    abort = () => {
      timer[Symbol.dispose]();
      reject(new AbortError(signal));
    };
  });
  if (!signal) return promise;
  const listener = require('../events').addAbortListener(signal, abort);
  // Node's clean-up takes these steps, and the order of microtasks shows each.
  return new Promise((resolve, reject) => promise.finally(() => listener[Symbol.dispose]()).then(resolve, reject));
}

/** @type {(delay?: number, value?: unknown, options?: Options) => Promise<any>} */
function setTimeout(delay, value, options = {}) {
  return scheduled(delay, options, (resolve) => timers.setTimeout(resolve, delay, value));
}

/** @type {(value?: unknown, options?: Options) => Promise<any>} */
function setImmediate(value, options = {}) {
  return scheduled(undefined, options, (resolve) => timers.setImmediate(resolve, value));
}

/** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<any>} */
async function* setInterval(delay, value, options = {}) {
  const { signal, ref } = checked(delay, options);
  let [unseen, wake] = [0, undefined];
  const timer = timers.setInterval(() => {
    unseen++;
    wake?.();
    wake = undefined;
  }, delay);
  if (!ref) timer.unref();
  const abort = () => {
    timer.close();
    wake?.(Promise.reject(new AbortError(signal)));
    wake = undefined;
  };
  const listener = signal && require('../events').addAbortListener(signal, abort);
  try {
    while (!signal?.aborted) {
      if (unseen === 0) await new Promise((resolve) => (wake = resolve));
      for (; unseen > 0; unseen--) yield value;
    }
    throw new AbortError(signal);
  } finally {
    timer.close();
    listener?.[Symbol.dispose]();
  }
}

class Scheduler {
  constructor() {
    throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
  }

  /** @type {(delay: number, options?: Options) => Promise<void>} */
  wait(delay, options) {
    checkScheduler(this);
    return setTimeout(delay, undefined, options);
  }

  /** @type {() => Promise<void>} */
  yield() {
    checkScheduler(this);
    return setImmediate();
  }
}

/** @type {Scheduler} */
const scheduler = Object.create(Scheduler.prototype);

function checkScheduler(self) {
  if (self !== scheduler) throw coded(TypeError, 'ERR_INVALID_THIS', 'Value of "this" must be of type Scheduler');
}

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
