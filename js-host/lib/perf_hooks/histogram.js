// A histogram of whole numbers, to three significant digits.

const check = require('../internal/check');
const native = require('../native');

/** Bits that are kept of a value, so that the number of buckets is bounded. */
const PRECISION = 11;

const widthAt = (value) => 2 ** Math.max(0, Math.floor(Math.log2(value)) + 1 - PRECISION);

class Histogram {
  /** @type {Map<number, number>} Counts, by the lowest value of each bucket. */
  #buckets = new Map();
  #lastDelta;
  count = 0;
  exceeds = 0;

  /** @type {(value: number | bigint) => void} */
  record(value) {
    const number = check.integer(typeof value === 'bigint' ? Number(value) : value, 'val', 1);
    const lowest = number - (number % widthAt(number));
    this.#buckets.set(lowest, (this.#buckets.get(lowest) ?? 0) + 1);
    this.count++;
  }

  /** @type {() => void} */
  recordDelta() {
    const [before, now] = [this.#lastDelta, native.now()];
    this.#lastDelta = now;
    if (before < now) this.record(now - before);
  }

  /** @type {() => void} */
  reset() {
    this.#buckets.clear();
    this.count = 0;
  }

  #average(of) {
    const middle = (lowest) => lowest + Math.floor(widthAt(lowest) / 2);
    return [...this.#buckets].reduce((sum, [lowest, count]) => sum + of(middle(lowest)) * count, 0) / this.count;
  }

  /** @type {number} */
  get mean() {
    return this.#average((value) => value);
  }

  /** @type {number} */
  get stddev() {
    const { mean } = this;
    return Math.sqrt(this.#average((value) => (value - mean) ** 2));
  }

  /** @type {number} */
  get min() {
    return Math.min(2 ** 63, ...this.#buckets.keys());
  }

  /** @type {number} */
  get max() {
    return this.percentile(100);
  }

  /** @type {(percent: number) => number} */
  percentile(percent) {
    let wanted = Math.max(1, Math.round((check.number(percent, 'percentile') / 100) * this.count));
    const [lowest] = [...this.#buckets].sort(([a], [b]) => a - b).find(([, count]) => (wanted -= count) <= 0) ?? [];
    return lowest ? lowest + widthAt(lowest) - 1 : 0;
  }
}

module.exports = { Histogram };
