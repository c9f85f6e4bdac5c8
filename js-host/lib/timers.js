// Timeouts, intervals and immediates. The loop keeps them; these objects only point to its own.

const { defineLazily } = require('./internal/lazy');
const native = require('./native');

const LONGEST_DELAY = 2 ** 31 - 1;

/** @type {Map<string, Timeout>} The timers whose numbers a script has asked for. */
const byNumber = new Map();
const givenWarnings = new Set();
let lastNumber = 1;

const checkCallback = (callback) =>
  typeof callback === 'function' ? callback : require('./internal/check').func(callback, 'callback');

/** @type {(name: string, problem: string, repeats?: boolean) => void} */
function warn(name, problem, repeats = false) {
  if (!repeats && givenWarnings.has(name)) return;
  givenWarnings.add(name);
  process.emitWarning(`${problem}\nTimeout duration was set to 1.`, name);
}

/** @type {(delay: any) => number} */
function coerceDelay(delay = 1) {
  const millis = delay * 1;
  if (millis >= 1 && millis <= LONGEST_DELAY) return millis;
  if (millis > LONGEST_DELAY)
    warn('TimeoutOverflowWarning', `${millis} does not fit into a 32-bit signed integer.`, true);
  else if (millis < 0) warn('TimeoutNegativeWarning', `${millis} is a negative number.`);
  else if (Number.isNaN(millis)) warn('TimeoutNaNWarning', 'NaN is not a number.');
  return 1;
}

class Timeout {
  #handle;
  /** Undefined once it has been cleared. */
  #fire;
  #hasRef = true;
  #number;

  /** @param {Function} callback @param {unknown} delay @param {unknown[]} args @param {boolean} repeats */
  constructor(callback, delay, args, repeats) {
    // Undocumented, but scripts read them.
    this._idleTimeout = coerceDelay(delay);
    this._repeat = repeats ? this._idleTimeout : null;
    this.#fire = () => {
      const handle = this.#handle;
      try {
        Reflect.apply(callback, this, args);
      } finally {
        if (!repeats && handle === this.#handle) this.#retire();
      }
    };
    this.#start();
  }

  #start() {
    this._destroyed = false;
    this.#handle = native.setTimer(this.#fire, Math.trunc(this._idleTimeout), this._repeat !== null);
    if (!this.#hasRef) native.refTimer(this.#handle, false);
    if (this.#number) byNumber.set(`${this.#number}`, this);
  }

  #retire() {
    this._destroyed = true;
    if (this.#number) byNumber.delete(`${this.#number}`);
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef;
    native.refTimer(this.#handle, hasRef);
    return this;
  }

  /** @type {() => this} */
  refresh() {
    if (this.#fire && !native.refreshTimer(this.#handle)) this.#start();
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

  /** @type {() => this} */
  close() {
    native.clearTimer(this.#handle);
    // As in Node, one that has fired can still be refreshed. It then holds the loop, and calls nothing.
    this.#fire = this._destroyed && this.#fire ? () => this.#retire() : undefined;
    if (!this.#fire) this._idleTimeout = -1;
    this.#retire();
    return this;
  }

  /** @type {() => void} */
  [Symbol.dispose]() {
    this.close();
  }

  /** @type {() => number} */
  [Symbol.toPrimitive]() {
    this.#number ??= ++lastNumber;
    if (!this._destroyed) byNumber.set(`${this.#number}`, this);
    return this.#number;
  }
}

class Immediate {
  #handle;
  #hasRef = true;
  _destroyed = false;

  /** @param {Function} callback @param {unknown[]} args */
  constructor(callback, args) {
    this.#handle = native.setImmediate(() => {
      this._destroyed = true;
      Reflect.apply(callback, this, args);
    });
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef;
    native.refImmediate(this.#handle, hasRef);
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
    return this.#hasRef && !this._destroyed;
  }

  /** @type {() => void} */
  [Symbol.dispose]() {
    this._destroyed = true;
    native.clearImmediate(this.#handle);
  }
}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
function setTimeout(callback, delay, ...args) {
  return new Timeout(checkCallback(callback), delay, args, false);
}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
function setInterval(callback, delay, ...args) {
  return new Timeout(checkCallback(callback), delay, args, true);
}

/** @type {(callback: Function, ...args: unknown[]) => Immediate} */
function setImmediate(callback, ...args) {
  return new Immediate(checkCallback(callback), args);
}

/** @type {(timer: unknown) => void} */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === 'number' || typeof timer === 'string') byNumber.get(`${timer}`)?.close();
}

/** @type {(timer: unknown) => void} */
function clearInterval(timer) {
  clearTimeout(timer);
}

/** @type {(immediate: unknown) => void} */
function clearImmediate(immediate) {
  if (immediate instanceof Immediate) immediate[Symbol.dispose]();
}

for (const schedule of [setTimeout, setImmediate]) {
  const get = () => require('./timers/promises')[schedule.name];
  Object.defineProperty(schedule, Symbol.for('nodejs.util.promisify.custom'), { get, enumerable: true });
}

module.exports = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };
defineLazily(module.exports, { promises: () => require('./timers/promises') });
