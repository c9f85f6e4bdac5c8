// The assertions about what a function throws and what a promise is rejected with.

const check = require('../internal/check');
const { coded, invalidArgType, received } = require('../internal/errors');
const { isObject } = require('../util/reflection');
const { isRegExp } = require('../util/types');
const { failure } = require('./assertion_error');
const { mismatch } = require('./expectation');

/**
 * @typedef {{ thrown: any } | undefined} Outcome It is undefined if all went well.
 * @typedef {{ stackStartFn: Function, noun: string }} Caller
 */

const ERROR_TYPES = 'of type function or an instance of Error, RegExp, or Object';

const isPromiseLike = (value) =>
  isObject(value) && typeof value.then === 'function' && typeof value.catch === 'function';
const ending = (message) => (message ? `: ${message}` : '.');

/** @type {(fn: unknown) => Outcome} */
function outcomeOfCall(fn) {
  const call = check.func(fn, 'fn');
  try {
    call();
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

/** @param {any} source */
function promiseFrom(source) {
  if (isPromiseLike(source)) return source;
  if (typeof source !== 'function') {
    throw invalidArgType('promiseFn', 'of type function or an instance of Promise', source);
  }
  const result = source();
  if (isPromiseLike(result)) return result;
  const wish = 'Expected instance of Promise to be returned from the "promiseFn" function';
  throw coded(TypeError, 'ERR_INVALID_RETURN_VALUE', `${wish} but got ${received(result)}.`);
}

/** @type {(source: unknown) => Promise<Outcome>} */
async function outcomeOfPromise(source) {
  const promise = promiseFrom(source);
  try {
    await promise;
    return undefined;
  } catch (thrown) {
    return { thrown };
  }
}

/**
 * A string in second place is the message. If it is also the error's message, the script meant it as an expectation.
 * @type {(thrown: any, message: string) => void}
 */
function refuseAmbiguity(thrown, message) {
  if ((isObject(thrown) ? thrown.message : thrown) !== message) return;
  const problem = `The error ${isObject(thrown) ? 'message ' : ''}"${message}" is identical to the message.`;
  throw coded(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. ${problem}`);
}

/** @type {(caller: Caller, outcome: Outcome, args: any[]) => void} */
function expectFailure({ stackStartFn, noun }, outcome, args) {
  const isMessageOnly = typeof args[0] === 'string' && args.length === 1;
  const [expected, message] = isMessageOnly ? [undefined, args[0]] : args;
  if (isMessageOnly) refuseAmbiguity(outcome?.thrown, message);
  if (expected !== undefined && typeof expected !== 'object' && typeof expected !== 'function') {
    throw invalidArgType('error', ERROR_TYPES, expected);
  }
  const details = { actual: outcome?.thrown, expected, operator: stackStartFn.name, stackStartFn };
  if (!outcome) {
    const name = expected?.name ? ` (${expected.name})` : '';
    throw failure({ ...details, message: `Missing expected ${noun}${name}${ending(message)}` });
  }
  const problem = expected && mismatch(outcome.thrown, expected);
  if (problem) throw failure({ ...details, message }, () => problem);
}

/** @type {(caller: Caller, outcome: Outcome, args: any[]) => void} */
function expectSuccess({ stackStartFn, noun }, outcome, args) {
  if (!outcome) return;
  const { thrown } = outcome;
  const [expected, message] = typeof args[0] === 'string' ? [undefined, args[0]] : args;
  if (expected && typeof expected !== 'function' && !isRegExp(expected)) {
    throw invalidArgType('expected', 'of type function or an instance of RegExp', expected);
  }
  if (expected && mismatch(thrown, expected)) throw thrown;
  const text = `Got unwanted ${noun}${ending(message)}\nActual message: "${thrown?.message}"`;
  throw failure({ actual: thrown, expected, operator: stackStartFn.name, stackStartFn, message: text });
}

/** @type {(fn: Function, ...errorAndMessage: any[]) => void} */
function throws(fn, ...args) {
  expectFailure({ stackStartFn: throws, noun: 'exception' }, outcomeOfCall(fn), args);
}

/** @type {(fn: Function, ...errorAndMessage: any[]) => void} */
function doesNotThrow(fn, ...args) {
  expectSuccess({ stackStartFn: doesNotThrow, noun: 'exception' }, outcomeOfCall(fn), args);
}

/** @type {(source: Function | Promise<unknown>, ...errorAndMessage: any[]) => Promise<void>} */
async function rejects(source, ...args) {
  expectFailure({ stackStartFn: rejects, noun: 'rejection' }, await outcomeOfPromise(source), args);
}

/** @type {(source: Function | Promise<unknown>, ...errorAndMessage: any[]) => Promise<void>} */
async function doesNotReject(source, ...args) {
  expectSuccess({ stackStartFn: doesNotReject, noun: 'rejection' }, await outcomeOfPromise(source), args);
}

module.exports = { doesNotReject, doesNotThrow, rejects, throws };
