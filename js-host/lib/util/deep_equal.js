// Deep comparison in the three senses that `assert` has: strict, loose and partial.

const { classOf, compareBytes } = require('../native');
const reflection = require('./reflection');

const { isEnumerable, isError, isIndex, isLanguagePrototype, isObject, namedKeys, ownKeys, unbox } = reflection;

/** @typedef {'strict' | 'loose' | 'partial'} Mode */

const BOXES = ['BigInt', 'Boolean', 'Number', 'String', 'Symbol'];
const BUFFERS = ['ArrayBuffer', 'SharedArrayBuffer'];
const OPAQUE = ['Promise', 'WeakMap', 'WeakSet'];

const kindOf = (object) => (Array.isArray(object) ? 'Array' : classOf(object).replace('Proxy', 'Object'));
const tagOf = (object) => Object.prototype.toString.call(object);
const isListed = (object) => Array.isArray(object) || ArrayBuffer.isView(object) || classOf(object) === 'String';

/** @type {(data: any) => Uint8Array} */
const bytesOf = (data) =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

/** @type {(actual: object, expected: object) => boolean} */
function haveSamePrototype(actual, expected) {
  if (Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected)) return true;
  const { constructor } = actual;
  const isInherited = typeof constructor === 'function' && !Object.hasOwn(actual, 'constructor');
  return isInherited && constructor === expected.constructor && isLanguagePrototype(constructor.prototype ?? {});
}

/** @type {(whole: ArrayLike<any>, part: ArrayLike<any>, matches: (ours: any, theirs: any) => boolean) => boolean} */
function hasSubsequence(whole, part, matches) {
  let found = 0;
  for (let index = 0; index < whole.length && found < part.length; index++) {
    if (matches(whole[index], part[found])) found++;
  }
  return found === part.length;
}

class Comparison {
  #isLoose;
  #isPartial;
  #checksPrototypes;
  /** For each actual object being compared, the expected ones it is being compared with. It ends cycles. */
  #underWay = new Map();

  /**
   * @param {Mode} mode
   * @param {boolean} skipPrototype
   */
  constructor(mode, skipPrototype) {
    this.#isLoose = mode === 'loose';
    this.#isPartial = mode === 'partial';
    this.#checksPrototypes = mode === 'strict' && !skipPrototype;
  }

  /** @type {(actual: any, expected: any) => boolean} */
  equal(actual, expected) {
    if (Object.is(actual, expected)) return true;
    if (!isObject(actual) || !isObject(expected)) {
      return this.#isLoose && !isObject(actual) && !isObject(expected) && actual == expected;
    }
    if (!this.#sameType(actual, expected)) return false;
    const partners = this.#underWay.get(actual) ?? [];
    if (partners.includes(expected)) return true;
    this.#underWay.set(actual, [...partners, expected]);
    const isEqual = this.#sameContents(actual, expected) && this.#sameProperties(actual, expected);
    if (partners.length > 0) this.#underWay.set(actual, partners);
    else this.#underWay.delete(actual);
    return isEqual;
  }

  #sameType(actual, expected) {
    if (this.#checksPrototypes && !haveSamePrototype(actual, expected)) return false;
    const isSameKind = kindOf(actual) === kindOf(expected) && isError(actual) === isError(expected);
    return isSameKind && tagOf(actual) === tagOf(expected);
  }

  #sizesAgree(actual, expected) {
    return this.#isPartial ? actual >= expected : actual === expected;
  }

  #sameContents(actual, expected) {
    const kind = kindOf(actual);
    if (kind === 'Array') return this.#sameElements(actual, expected);
    if (kind === 'Map' || kind === 'Set') return this.#sameMembers(actual, expected);
    if (kind === 'Date') return Object.is(actual.getTime(), expected.getTime());
    if (kind === 'RegExp') return ['source', 'flags', 'lastIndex'].every((key) => actual[key] === expected[key]);
    if (BOXES.includes(kind)) return Object.is(unbox(actual), unbox(expected));
    if (BUFFERS.includes(kind) || ArrayBuffer.isView(actual)) return this.#sameData(actual, expected, kind);
    if (isError(actual)) return this.#sameFailure(actual, expected);
    if (actual[Symbol.toStringTag] === 'URL') return actual.href === expected.href;
    return !OPAQUE.includes(kind);
  }

  #sameElements(actual, expected) {
    if (!this.#sizesAgree(actual.length, expected.length)) return false;
    if (this.#isPartial) {
      const elements = (array) =>
        Object.keys(array)
          .filter(isIndex)
          .map((index) => array[index]);
      return hasSubsequence(elements(actual), elements(expected), (ours, theirs) => this.equal(ours, theirs));
    }
    for (let index = 0; index < actual.length; index++) {
      const holesAgree = Object.hasOwn(actual, index) === Object.hasOwn(expected, index);
      if (!holesAgree || !this.equal(actual[index], expected[index])) return false;
    }
    return true;
  }

  #sameData(actual, expected, kind) {
    if (!this.#sizesAgree(actual.byteLength, expected.byteLength)) return false;
    if (this.#isLoose && kind.startsWith('Float')) return actual.every((item, index) => item === expected[index]);
    if (!this.#isPartial) return compareBytes(bytesOf(actual), bytesOf(expected)) === 0;
    const items = (data) => (kind.endsWith('Array') ? data : bytesOf(data));
    return hasSubsequence(items(actual), items(expected), Object.is);
  }

  #sameFailure(actual, expected) {
    const isLeftOpen = (key) => this.#isPartial && (expected[key] === undefined || expected[key] === '');
    const agrees = (key) => isEnumerable(expected, key) || isLeftOpen(key) || this.equal(actual[key], expected[key]);
    const [hasCause, needsCause] = [actual, expected].map((error) => Number(Object.hasOwn(error, 'cause')));
    return this.#sizesAgree(hasCause, needsCause) && ['message', 'name', 'cause', 'errors'].every(agrees);
  }

  /** Members with the same key pair off directly. Each of the others has to find a partner that is still free. */
  #sameMembers(actual, expected) {
    if (!this.#sizesAgree(actual.size, expected.size)) return false;
    const isMap = classOf(actual) === 'Map';
    const sameValues = (ours, theirs) => !isMap || this.equal(actual.get(ours), expected.get(theirs));
    const free = new Set(actual.keys());
    const unpaired = [...expected.keys()].filter((key) => !(free.has(key) && sameValues(key, key) && free.delete(key)));
    return unpaired.every((theirs) => {
      for (const ours of free) {
        if (this.equal(ours, theirs) && sameValues(ours, theirs)) return free.delete(ours);
      }
      return false;
    });
  }

  #keys(object) {
    const keys = isListed(object) ? namedKeys(object) : ownKeys(object);
    return this.#isLoose ? keys.filter((key) => typeof key === 'string') : keys;
  }

  #sameProperties(actual, expected) {
    const keys = this.#keys(expected);
    if (!this.#isPartial && keys.length !== this.#keys(actual).length) return false;
    return keys.every((key) => isEnumerable(actual, key) && this.equal(actual[key], expected[key]));
  }
}

/**
 * In the partial mode, `expected` need only be a part of `actual`.
 * @type {(actual: unknown, expected: unknown, mode: Mode, skipPrototype?: boolean) => boolean}
 */
function deepEqual(actual, expected, mode, skipPrototype) {
  return new Comparison(mode, skipPrototype).equal(actual, expected);
}

module.exports = { deepEqual };
