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

/** Its fields are undocumented, but packages read them, and change them to stop a timer or to make it repeat. */
class Timeout {
  #handle;
  /** What the loop's timer was started with. */
  #delay;
  #repeats;
  #hasRef = true;
  #number;

  /** @param {Function} callback @param {unknown} delay @param {unknown[]} args @param {boolean} repeats */
  constructor(callback, delay, args, repeats) {
    this._idleTimeout = coerceDelay(delay);
    /** @type {Function | undefined} */
    this._onTimeout = callback;
    this._timerArgs = args.length > 0 ? args : undefined;
    this._repeat = repeats ? this._idleTimeout : null;
    this.#start();
  }

  #fire() {
    const handle = this.#handle;
    if (!this._onTimeout) return this.#end();
    try {
      return void Reflect.apply(this._onTimeout, this, this._timerArgs ?? []);
    } finally {
      if (this._repeat && this._idleTimeout !== -1) {
        this._idleTimeout = this._repeat;
        if (!this.#repeats || this.#delay !== this._repeat) this.#start();
      } else if (handle === this.#handle) this.#end();
    }
  }

  #start() {
    const wouldFire = this.#repeats || this.#delay !== this._idleTimeout;
    if (this.#handle && wouldFire) native.clearTimer(this.#handle);
    else if (this.#handle) native.refTimer(this.#handle, false);
    // As in Node, one that has ended comes back under another number.
    if (this._destroyed) this.#number = undefined;
    [this._destroyed, this.#delay, this.#repeats] = [false, this._idleTimeout, Boolean(this._repeat)];
    this.#handle = native.setTimer(() => this.#fire(), Math.trunc(this.#delay), this.#repeats);
    if (!this.#hasRef) native.refTimer(this.#handle, false);
  }

  /** Clearing a timer that fires no more would change the order of its list. */
  #end() {
    if (this.#repeats) native.clearTimer(this.#handle);
    this._destroyed = true;
    if (this.#number) byNumber.delete(`${this.#number}`);
  }

  #setRef(hasRef) {
    this.#hasRef = hasRef;
    if (!this._destroyed) native.refTimer(this.#handle, hasRef);
    return this;
  }

  /** @type {() => this} */
  refresh() {
    if (this._idleTimeout < 0) return this;
    if (this._idleTimeout !== this.#delay || !native.refreshTimer(this.#handle)) this.#start();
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
    // As in Node, one that has fired can still be refreshed. It then holds the loop, and calls nothing.
    if (!this._destroyed) this._idleTimeout = -1;
    this._onTimeout = undefined;
    native.clearTimer(this.#handle);
    this.#end();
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
