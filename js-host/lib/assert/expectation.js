// Whether a thrown value is what `assert.throws` or `assert.rejects` was told to expect.

const { invalidArgValue } = require('../internal/errors');
const { deepEqual } = require('../util/deep_equal');
const { isError, isObject } = require('../util/reflection');
const { isRegExp } = require('../util/types');

/** @type {(value: unknown, options?: object) => string} */
const inspect = (value, options) => require('../util/inspect').inspect(value, options);

/** Holds just the compared properties. Its name shows in the message. */
class Comparison {}

/** @type {(actual: unknown, expected: unknown) => string} */
const difference = (actual, expected) =>
  require('./messages').describeFailure({ actual, expected, operator: 'deepStrictEqual' });

/** @type {(text: string, pattern: RegExp) => string} */
const unmatchedInput = (text, pattern) =>
  `The input did not match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;

/** @type {(fn: Function) => boolean} */
const isErrorClass = (fn) => fn === Error || Object.prototype.isPrototypeOf.call(Error, fn);

/** @type {(thrown: unknown, fn: Function) => boolean} */
const isInstance = (thrown, fn) => fn.prototype !== undefined && thrown instanceof fn;

/** @type {(thrown: any, expected: any) => string | undefined} */
function propertyMismatch(thrown, expected) {
  if (!isObject(thrown)) return difference(thrown, expected);
  const keys = [...Object.keys(expected), ...(isError(expected) ? ['name', 'message'] : [])];
  if (keys.length === 0) throw invalidArgValue('error', expected, 'may not be an empty object');
  const fitsPattern = (key) =>
    typeof thrown[key] === 'string' && isRegExp(expected[key]) && expected[key].test(thrown[key]);
  const agrees = (key) => fitsPattern(key) || (key in thrown && deepEqual(thrown[key], expected[key], 'strict'));
  if (keys.every(agrees)) return undefined;

  const [ours, theirs] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in thrown) ours[key] = thrown[key];
    theirs[key] = fitsPattern(key) ? thrown[key] : expected[key];
  }
  return difference(ours, theirs);
}

/** @type {(thrown: any, expected: Function) => string} */
function wrongClass(thrown, expected) {
  const opening = `The error is expected to be an instance of "${expected.name}". Received`;
  if (!isError(thrown)) return `${opening} "${inspect(thrown, { depth: -1 })}"`;
  const name = thrown.constructor?.name || thrown.name;
  const received = name === expected.name ? 'an error with identical name but a different prototype.' : `"${name}"`;
  return `${opening} ${received}${thrown.message ? `\n\nError message:\n\n${thrown.message}` : ''}`;
}

/** @type {(thrown: unknown, validate: Function) => string | undefined} */
function failedValidation(thrown, validate) {
  const verdict = validate.call({}, thrown);
  if (verdict === true) return undefined;
  const name = validate.name ? `"${validate.name}" ` : '';
  const caught = isError(thrown) ? `\n\nCaught error:\n\n${thrown}` : '';
  return `The ${name}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

/**
 * @param {unknown} thrown
 * @param {any} expected A class, a validation function, a pattern, or an object of properties.
 * @returns {string | undefined} What is wrong, if anything.
 */
function mismatch(thrown, expected) {
  if (isRegExp(expected)) return expected.test(String(thrown)) ? undefined : unmatchedInput(String(thrown), expected);
  if (typeof expected !== 'function') return propertyMismatch(thrown, expected);
  if (isInstance(thrown, expected)) return undefined;
  return isErrorClass(expected) ? wrongClass(thrown, expected) : failedValidation(thrown, expected);
}

module.exports = { inspect, mismatch, unmatchedInput };
