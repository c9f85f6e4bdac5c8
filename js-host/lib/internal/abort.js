// AbortController and AbortSignal.

const check = require('./check');
const { coded, invalidArgType } = require('./errors');
const { Event, dispatchStateOf } = require('./event');
const { EventTarget, defineEventHandler, registryOf } = require('./event_target');
const { describeInterface } = require('./web_interface');

const CONSTRUCTION_KEY = Symbol('construction key');

const defaultReason = () => new DOMException('This operation was aborted', 'AbortError');

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abortSignal;

class AbortSignal extends EventTarget {
  #aborted = false;
  #reason;
  /** For a signal from `any`: the signals that it follows, none of them from `any`. @type {Set<AbortSignal>} */
  #sources;
  /** @type {Set<AbortSignal>} */
  #followers = new Set();

  static {
    abortSignal = (signal, reason) => signal.#abort(reason);
  }

  /** @param {symbol} [key] */
  constructor(key = undefined) {
    if (key !== CONSTRUCTION_KEY) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
    registryOf(this).maxListeners = 0;
  }

  #abort(reason) {
    if (this.#aborted) return;
    // All are marked before any listener runs.
    const signals = [this, ...this.#followers];
    for (const signal of signals) {
      signal.#aborted = true;
      signal.#reason = reason;
      for (const source of signal.#sources ?? []) source.#followers.delete(signal);
    }
    for (const signal of signals) {
      const event = new Event('abort');
      dispatchStateOf(event).isTrusted = true;
      signal.dispatchEvent(event);
    }
  }

  get aborted() {
    return this.#aborted;
  }
  get reason() {
    return this.#reason;
  }

  /** @type {() => void} */
  throwIfAborted() {
    if (this.#aborted) throw this.#reason;
  }

  /** @type {(reason?: unknown) => AbortSignal} */
  static abort(reason = defaultReason()) {
    const signal = new AbortSignal(CONSTRUCTION_KEY);
    signal.#abort(reason);
    return signal;
  }

  /** @type {(delay: number) => AbortSignal} */
  static timeout(delay) {
    check.integer(delay, 'delay', 0, 2 ** 32 - 1);
    const signal = new AbortSignal(CONSTRUCTION_KEY);
    const expire = () => signal.#abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    setTimeout(expire, delay).unref();
    return signal;
  }

  /** @type {(signals: Iterable<AbortSignal>) => AbortSignal} */
  static any(signals) {
    if (typeof signals !== 'object' || !signals?.[Symbol.iterator]) {
      throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'signals can not be converted to sequence.');
    }
    const given = Array.from(signals, (signal, index) => {
      if (signal instanceof AbortSignal) return signal;
      throw invalidArgType(`signals[${index}]`, 'an instance of AbortSignal', signal);
    });
    const aborted = given.find((signal) => signal.#aborted);
    if (aborted) return AbortSignal.abort(aborted.#reason);
    const follower = new AbortSignal(CONSTRUCTION_KEY);
    follower.#sources = new Set(given.flatMap((signal) => [...(signal.#sources ?? [signal])]));
    for (const source of follower.#sources) source.#followers.add(follower);
    return follower;
  }
}

class AbortController {
  #signal = new AbortSignal(CONSTRUCTION_KEY);

  get signal() {
    return this.#signal;
  }

  /** @type {(reason?: unknown) => void} */
  abort(reason = defaultReason()) {
    abortSignal(this.#signal, reason);
  }
}

defineEventHandler(AbortSignal.prototype, 'abort');
describeInterface(AbortSignal, ['aborted']);
describeInterface(AbortController, ['signal']);

module.exports = { AbortController, AbortSignal };
