// A first-in, first-out queue. The engine's `Array.prototype.shift` takes time in proportion to the length.

const COMPACT_AFTER = 1024;

class Queue {
  #items = [];
  #start = 0;

  get size() {
    return this.#items.length - this.#start;
  }

  /** @type {() => any} */
  peek() {
    return this.#items[this.#start];
  }

  /** @type {(item: unknown) => void} */
  push(item) {
    this.#items.push(item);
  }

  /** @type {(item: unknown) => void} */
  unshift(item) {
    if (this.#start === 0) {
      // Room for more, but not so much that the next `shift` compacts it away.
      this.#start = (this.size >> 1) + 1;
      this.#items = Array.from({ length: this.#start }).concat(this.#items);
    }
    this.#items[--this.#start] = item;
  }

  /** @type {() => any} */
  shift() {
    const item = this.#items[this.#start];
    this.#items[this.#start++] = undefined;
    if (this.size <= 0 || this.#start > Math.max(COMPACT_AFTER, this.size)) {
      this.#items = this.toArray();
      this.#start = 0;
    }
    return item;
  }

  /** @type {() => any[]} */
  toArray() {
    return this.#items.slice(this.#start);
  }

  /** @type {() => any[]} */
  takeAll() {
    const items = this.toArray();
    this.#items = [];
    this.#start = 0;
    return items;
  }
}

module.exports = { Queue };
