// URLSearchParams.

const native = require('../native');
const check = require('../internal/check');
const { coded, missingArgs } = require('../internal/errors');
const { describeInterface } = require('../internal/web_interface');

/** @typedef {[name: string, value: string]} Pair */

const inspectCustom = Symbol.for('nodejs.util.inspect.custom');

/**
 * Converts to a string with no lone surrogates, as every part of a URL is.
 * @type {(value: unknown) => string}
 */
const toText = (value) => `${value}`.toWellFormed();

const isObject = (value) => Object(value) === value;
const parseQuery = (query) => native.parseForm(query.startsWith('?') ? query.slice(1) : query);

function toPair(item) {
  const pair = isObject(item) && typeof item[Symbol.iterator] === 'function' ? Array.from(item, toText) : [];
  if (pair.length === 2) return pair;
  throw coded(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
}

/** @type {(init: any) => any[]} */
function pairsOf(init) {
  if (init === undefined || init === null) return [];
  if (!isObject(init)) return parseQuery(toText(init));
  const iterate = init[Symbol.iterator];
  if (typeof iterate === 'function') return Array.from(init, toPair);
  if (iterate !== undefined && iterate !== null) {
    throw coded(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
  }
  const keys = Reflect.ownKeys(init).filter((key) => Object.prototype.propertyIsEnumerable.call(init, key));
  return [...new Map(keys.map((key) => [toText(key), toText(init[key])]))];
}

/** A test for the pairs that have this name and, if one is given, this value. */
function matching(name, value) {
  const wantedName = toText(name);
  const wantedValue = value === undefined ? undefined : toText(value);
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

function inspectInner(value, options) {
  return require('../util/inspect').inspect(value, { ...options, depth: options.depth && options.depth - 1 });
}

const listed = (title, items, isLong) =>
  isLong ? `${title} {\n  ${items.join(',\n  ')} }` : `${title} { ${items.join(', ')} }`;

/** @type {new () => IterableIterator<any>} */
const BaseIterator = /** @type {any} */ (Iterator);

/** Sees the changes that are made while it runs. */
class PairIterator extends BaseIterator {
  #currentPairs;
  #pick;
  #index = 0;

  /**
   * @param {() => Pair[]} currentPairs
   * @param {(pair: Pair) => any} pick
   */
  constructor(currentPairs, pick) {
    super();
    this.#currentPairs = currentPairs;
    this.#pick = pick;
  }

  /** @returns {IteratorResult<any>} */
  next() {
    const pair = this.#currentPairs()[this.#index];
    if (!pair) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#pick(pair), done: false };
  }

  get [Symbol.toStringTag]() {
    return 'URLSearchParams Iterator';
  }

  [inspectCustom](depth, options) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    const rest = this.#currentPairs().slice(this.#index).map(this.#pick);
    const items = rest.map((item) => inspectInner(item, options));
    return listed(this[Symbol.toStringTag], items, inspectInner(rest, options).includes('\n'));
  }
}

/**
 * Gives the parameters of a URL their pairs, and a function to call whenever they change.
 * @type {(params: URLSearchParams, query: string, onChange: () => void) => void}
 */
let bindParams;

class URLSearchParams {
  /** @type {Pair[]} */
  #pairs;
  /** @type {(() => void) | undefined} */
  #onChange;

  static {
    bindParams = (params, query, onChange) => {
      params.#pairs = parseQuery(query);
      params.#onChange = onChange;
    };
  }

  /** @param {string | Iterable<Iterable<string>> | Record<string, string>} [init] */
  constructor(init) {
    this.#pairs = pairsOf(init);
  }

  /** @type {number} */
  get size() {
    return this.#pairs.length;
  }

  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    if (arguments.length < 2) throw missingArgs('name', 'value');
    this.#pairs.push([toText(name), toText(value)]);
    this.#onChange?.();
  }

  /** @type {(name: string, value?: string) => void} */
  delete(name, value) {
    if (arguments.length === 0) throw missingArgs('name');
    const matches = matching(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  /** @type {(name: string) => string | null} */
  get(name) {
    if (arguments.length === 0) throw missingArgs('name');
    return this.#pairs.find(matching(name))?.[1] ?? null;
  }

  /** @type {(name: string) => string[]} */
  getAll(name) {
    if (arguments.length === 0) throw missingArgs('name');
    return this.#pairs.filter(matching(name)).map(([, value]) => value);
  }

  /** @type {(name: string, value?: string) => boolean} */
  has(name, value) {
    if (arguments.length === 0) throw missingArgs('name');
    return this.#pairs.some(matching(name, value));
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    if (arguments.length < 2) throw missingArgs('name', 'value');
    /** @type {Pair} */
    const pair = [toText(name), toText(value)];
    const matches = matching(pair[0]);
    const first = this.#pairs.findIndex(matches);
    if (first === -1) this.#pairs.push(pair);
    else this.#pairs = this.#pairs.filter((other) => !matches(other)).toSpliced(first, 0, pair);
    this.#onChange?.();
  }

  /** @type {() => void} */
  sort() {
    this.#pairs.sort(([first], [second]) => Number(first > second) - Number(first < second));
    this.#onChange?.();
  }

  /** @type {() => IterableIterator<Pair>} */
  entries() {
    return this.#iterate((pair) => [...pair]);
  }

  /** @type {(callback: (value: string, name: string, params: URLSearchParams) => void, thisArg?: unknown) => void} */
  forEach(callback, thisArg) {
    check.func(callback, 'callback');
    for (const [name, value] of this.#iterate((pair) => pair)) callback.call(thisArg, value, name, this);
  }

  /** @type {() => IterableIterator<string>} */
  keys() {
    return this.#iterate(([name]) => name);
  }

  /** @type {() => IterableIterator<string>} */
  values() {
    return this.#iterate(([, value]) => value);
  }

  /** @type {() => string} */
  toString() {
    return native.formatForm(this.#pairs);
  }

  #iterate(pick) {
    return new PairIterator(() => this.#pairs, pick);
  }

  [inspectCustom](depth, options) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    if (this.#pairs.length === 0) return `${this.constructor.name} {}`;
    const describe = (style) => this.#pairs.map((pair) => pair.map((text) => inspectInner(text, style)).join(' => '));
    const uncolored = describe({}).join(', ');
    return listed(this.constructor.name, describe(options), uncolored.length > options.breakLength);
  }
}

describeInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

module.exports = { URLSearchParams, bindParams, toText };
