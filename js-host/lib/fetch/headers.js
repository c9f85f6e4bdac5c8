// The `Headers` of `fetch`.

const { validateHeaderName, validateHeaderValue } = require('../http/fields');

function keyOf(name) {
  validateHeaderName(`${name}`);
  return `${name}`.toLowerCase();
}

function textOf(name, value) {
  const text = `${value}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, '');
  validateHeaderValue(name, text);
  return text;
}

class Headers {
  /** @type {Map<string, string[]>} */
  #fields = new Map();

  /** @param {any} [init] */
  constructor(init = {}) {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  /** @type {(name: string, value: unknown) => void} */
  append(name, value) {
    this.#fields.set(keyOf(name), [...(this.#fields.get(keyOf(name)) ?? []), textOf(name, value)]);
  }

  /** @type {(name: string, value: unknown) => void} */
  set(name, value) {
    this.#fields.set(keyOf(name), [textOf(name, value)]);
  }

  /** @type {(name: string) => string | null} */
  get(name) {
    return this.#fields.get(keyOf(name))?.join(keyOf(name) === 'cookie' ? '; ' : ', ') ?? null;
  }

  /** @type {() => string[]} */
  getSetCookie() {
    return [...(this.#fields.get('set-cookie') ?? [])];
  }

  /** @type {(name: string) => boolean} */
  has(name) {
    return this.#fields.has(keyOf(name));
  }

  /** @type {(name: string) => void} */
  delete(name) {
    this.#fields.delete(keyOf(name));
  }

  /** @type {() => Generator<[string, string]>} */
  *entries() {
    for (const name of [...this.#fields.keys()].sort()) {
      for (const value of name === 'set-cookie' ? this.getSetCookie() : [this.get(name)]) yield [name, value];
    }
  }

  /** @type {() => Iterable<string>} */
  keys() {
    return this.entries().map(([name]) => name);
  }

  /** @type {() => Iterable<string>} */
  values() {
    return this.entries().map(([, value]) => value);
  }

  /** @type {(callback: Function, self?: unknown) => void} */
  forEach(callback, self) {
    for (const [name, value] of this) callback.call(self, value, name, this);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  [Symbol.for('nodejs.util.inspect.custom')](_depth, options, inspect) {
    return `Headers ${inspect(Object.fromEntries([...this.#fields.keys()].map((name) => [name, this.get(name)])), options)}`;
  }

  get [Symbol.toStringTag]() {
    return 'Headers';
  }
}

module.exports = { Headers };
