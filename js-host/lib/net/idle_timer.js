// The timer behind a socket's `setTimeout`.

const check = require('../internal/check');
const { outOfRange } = require('../internal/errors');
const timers = require('../timers');

const LONGEST_DELAY = 2 ** 31 - 1;

class IdleTimer {
  #timer;
  #unsent;
  #lastUnsent = 0;

  /**
   * @param {number} millis Zero for one that never fires.
   * @param {() => number} unsent How many bytes are waiting for the kernel. While that changes, the socket is not idle.
   * @param {() => void} onIdle
   */
  constructor(millis, unsent, onIdle) {
    if (check.number(millis, 'msecs') < 0 || !Number.isFinite(millis))
      throw outOfRange('msecs', 'a non-negative finite number', millis);
    this.#unsent = unsent;
    const expire = () => (this.#lastUnsent > 0 && unsent() !== this.#lastUnsent ? this.refresh() : onIdle());
    if (millis > 0) this.#timer = timers.setTimeout(expire, Math.min(millis, LONGEST_DELAY)).unref();
    this.#lastUnsent = unsent();
  }

  /** @type {() => void} */
  refresh() {
    this.#lastUnsent = this.#unsent();
    this.#timer?.refresh();
  }

  /** @type {() => void} */
  clear() {
    timers.clearTimeout(this.#timer);
  }
}

module.exports = { IdleTimer };
