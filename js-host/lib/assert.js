// `node:assert`.

const { AssertionError, failure } = require('./assert/assertion_error');
const { inspect, unmatchedInput } = require('./assert/expectation');
const throwing = require('./assert/throwing');
const check = require('./internal/check');
const { invalidArgType, missingArgs } = require('./internal/errors');
const { deepEqual } = require('./util/deep_equal');
const { isRegExp } = require('./util/types');

/**
 * The options of each `Assert` instance. A method that is called apart from its instance has none.
 * @type {WeakMap<object, { diff: string, skipPrototype: boolean }>}
 */
const instanceOptions = new WeakMap();

/** @typedef {(actual: any, expected: any, skipPrototype?: boolean) => boolean} Relation */

/** @type {Relation} */
const looselyEqual = (actual, expected) => actual == expected || Object.is(actual, expected);
/** @type {(mode: import('./util/deep_equal').Mode) => Relation} */
const deeplyEqual = (mode) => (actual, expected, skipPrototype) => deepEqual(actual, expected, mode, skipPrototype);
/** @type {(relation: Relation) => Relation} */
const not = (relation) => (actual, expected, skipPrototype) => !relation(actual, expected, skipPrototype);

/**
 * @param {string} name
 * @param {Relation} holds
 * @param {string} [operator]
 * @returns {(actual: unknown, expected: unknown, message?: string | Error) => void}
 */
function comparison(name, holds, operator = name) {
  function assertion(actual, expected, message) {
    if (arguments.length < 2) throw missingArgs('actual', 'expected');
    const options = instanceOptions.get(this);
    if (holds(actual, expected, options?.skipPrototype)) return;
    throw failure({ actual, expected, message, operator, stackStartFn: assertion, diff: options?.diff });
  }
  return Object.defineProperty(assertion, 'name', { value: name });
}

/** @type {(stackStartFn: Function, args: any[]) => void} */
function expectTruthy(stackStartFn, args) {
  const [actual, message] = args;
  if (actual) return;
  const generate = () =>
    args.length === 0 ? 'No value argument passed to `assert.ok()`' : 'The expression evaluated to a falsy value';
  throw failure({ actual, expected: true, message, operator: '==', stackStartFn }, generate);
}

/** @type {(...valueAndMessage: any[]) => void} */
function ok(...args) {
  expectTruthy(ok, args);
}

/** @type {(...valueAndMessage: any[]) => void} */
function strict(...args) {
  expectTruthy(strict, args);
}

/** @type {(message?: string | Error) => never} */
function fail(message) {
  throw failure({ message, operator: 'fail', stackStartFn: fail }, () => 'Failed');
}

/** @type {(value: any) => void} */
function ifError(value) {
  if (value === undefined || value === null) return;
  const hasMessage = typeof value === 'object' && typeof value.message === 'string';
  const detail = hasMessage ? value.message || value.constructor?.name : inspect(value);
  const message = `ifError got unwanted exception: ${detail}`;
  throw failure({ actual: value, expected: null, message, operator: 'ifError', stackStartFn: ifError });
}

/** @type {(stackStartFn: Function, text: any, pattern: RegExp, message: unknown) => void} */
function expectMatching(stackStartFn, text, pattern, message) {
  if (!isRegExp(pattern)) throw invalidArgType('regexp', 'an instance of RegExp', pattern);
  const shouldMatch = stackStartFn === match;
  if (typeof text === 'string' && pattern.test(text) === shouldMatch) return;
  throw failure({ actual: text, expected: pattern, message, operator: stackStartFn.name, stackStartFn }, () => {
    if (typeof text !== 'string') {
      return `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
    }
    if (shouldMatch) return unmatchedInput(text, pattern);
    const wish = `The input was expected to not match the regular expression ${inspect(pattern)}`;
    return `${wish}. Input:\n\n${inspect(text)}\n`;
  });
}

/** @type {(text: string, pattern: RegExp, message?: string | Error) => void} */
function match(text, pattern, message) {
  expectMatching(match, text, pattern, message);
}

/** @type {(text: string, pattern: RegExp, message?: string | Error) => void} */
function doesNotMatch(text, pattern, message) {
  expectMatching(doesNotMatch, text, pattern, message);
}

const assertions = {
  ok,
  fail,
  equal: comparison('equal', looselyEqual, '=='),
  notEqual: comparison('notEqual', not(looselyEqual), '!='),
  deepEqual: comparison('deepEqual', deeplyEqual('loose')),
  notDeepEqual: comparison('notDeepEqual', not(deeplyEqual('loose'))),
  deepStrictEqual: comparison('deepStrictEqual', deeplyEqual('strict')),
  notDeepStrictEqual: comparison('notDeepStrictEqual', not(deeplyEqual('strict'))),
  strictEqual: comparison('strictEqual', Object.is),
  notStrictEqual: comparison('notStrictEqual', not(Object.is)),
  partialDeepStrictEqual: comparison('partialDeepStrictEqual', deeplyEqual('partial')),
  match,
  doesNotMatch,
  ...throwing,
  ifError,
};

const strictReplacements = {
  equal: assertions.strictEqual,
  deepEqual: assertions.deepStrictEqual,
  notEqual: assertions.notStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
};

/** The assertions, with options of their own. */
class Assert {
  AssertionError = AssertionError;

  /** @param {{ diff?: 'simple' | 'full', strict?: boolean, skipPrototype?: boolean }} [options] */
  constructor({ diff = 'simple', strict: isStrict = true, skipPrototype = false } = {}) {
    instanceOptions.set(this, { diff: check.oneOf(diff, 'options.diff', ['simple', 'full']), skipPrototype });
    if (isStrict) Object.assign(this, strictReplacements);
  }
}

Object.assign(Assert.prototype, assertions);

const members = { AssertionError, ...assertions, strict, Assert };
Object.assign(strict, members, strictReplacements);

module.exports = Object.assign(ok, members);
