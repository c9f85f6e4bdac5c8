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
    if (this.#start > 0) this.#items[--this.#start] = item;
    else this.#items.unshift(item);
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
