// Questions about objects that printing and comparing both ask.

const { classOf, proxyParts } = require('../native');

const LANGUAGE_CLASSES = new Set(
  `AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Date Error EvalError
  FinalizationRegistry Float32Array Float64Array Function Int16Array Int32Array Int8Array Iterator Map Number Object
  Promise RangeError ReferenceError RegExp Set SharedArrayBuffer String Symbol SyntaxError TypeError URIError
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet`.split(/\s+/),
);

// The engine cannot list the names on a typed array without making a string of every index too.
const LONGEST_SEARCHED_TYPED_ARRAY = 2 ** 16;

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @type {(value: unknown) => boolean} */
const isError = (value) => classOf(value) === 'Error' || value instanceof Error;

/** @type {(object: object, key: PropertyKey) => boolean} */
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

/** @type {(key: string) => boolean} */
const isIndex = (key) => /^(0|[1-9]\d*)$/.test(key) && Number(key) < 2 ** 32 - 1;

/**
 * The object, then each of its prototypes.
 * @param {object | null} object
 * @returns {object[]}
 */
function lineage(object) {
  const chain = [];
  for (let link = object; link !== null; link = Object.getPrototypeOf(link)) chain.push(link);
  return chain;
}

/** @type {(object: object) => Function | undefined} */
function ownConstructor(object) {
  const value = Object.getOwnPropertyDescriptor(object, 'constructor')?.value;
  return typeof value === 'function' ? value : undefined;
}

/** @type {(prototype: object) => boolean} */
const isLanguagePrototype = (prototype) => LANGUAGE_CLASSES.has(ownConstructor(prototype)?.name);

/**
 * What is behind any number of proxies, or null if one is revoked.
 * @type {(object: object) => object | null}
 */
const unwrapProxy = (object) => (classOf(object) === 'Proxy' ? unwrapProxy(proxyParts(object)[0]) : object);

/**
 * Whether a script or a library, not the language, says how the object turns into a string.
 * @type {(object: object) => boolean}
 */
function hasCustomString(object) {
  const target = unwrapProxy(object);
  const hooks = ['toString', Symbol.toPrimitive].filter((key) => typeof target?.[key] === 'function');
  const owner = lineage(target).find((link) => hooks.some((key) => Object.hasOwn(link, key)));
  return owner !== undefined && (owner === target || !isLanguagePrototype(owner));
}

/** @type {(object: object, withHidden?: boolean) => symbol[]} */
function ownSymbols(object, withHidden) {
  return Object.getOwnPropertySymbols(object).filter((key) => withHidden || isEnumerable(object, key));
}

/** @type {(object: object, withHidden?: boolean) => (string | symbol)[]} */
function ownKeys(object, withHidden) {
  return withHidden ? Reflect.ownKeys(object) : [...Object.keys(object), ...ownSymbols(object)];
}

/**
 * The keys of an array, a typed array or a boxed string, without the indices.
 * @type {(list: any, withHidden?: boolean) => (string | symbol)[]}
 */
function namedKeys(list, withHidden) {
  if (ArrayBuffer.isView(list) && list.byteLength > LONGEST_SEARCHED_TYPED_ARRAY) return ownSymbols(list, withHidden);
  const keys = ownKeys(list, withHidden);
  return keys.slice(keys.findLastIndex((key) => typeof key === 'string' && isIndex(key)) + 1);
}

/**
 * The primitive inside a `Number`, `String`, `Boolean`, `BigInt` or `Symbol` object.
 * @type {(boxed: object) => any}
 */
const unbox = (boxed) => globalThis[classOf(boxed)].prototype.valueOf.call(boxed);

module.exports = {
  hasCustomString,
  isEnumerable,
  isError,
  isIndex,
  isLanguagePrototype,
  isObject,
  lineage,
  namedKeys,
  ownConstructor,
  ownKeys,
  unbox,
  unwrapProxy,
};
