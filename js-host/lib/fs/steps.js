// Each operation is written once, as a generator that yields its system calls. Here it gets its three forms.

const check = require('../internal/check');
const { coded, received } = require('../internal/errors');
const followers = require('../internal/followers');
const { asFailure, fileError } = require('../internal/system_error');
const native = require('../native');

/**
 * @typedef {{ call: Function, args: unknown[], syscall: string, paths: unknown[] }} Step
 * @typedef {Generator<Step, any, any>} Steps
 * @typedef {(...args: any[]) => Steps} Operation
 */

/**
 * A step to yield. It evaluates to the call's result, or throws its error.
 * @param {[syscall: string, ...paths: unknown[]]} about What an error is to say.
 * @param {Function} call A native function, which takes a callback after its arguments.
 * @param {...unknown} args
 * @returns {Step}
 */
const step = ([syscall, ...paths], call, ...args) => ({ call, args, syscall, paths });

/**
 * Waits for what a script's function returned, if that is a promise. A blocking form cannot, and throws.
 * @type {(value: any, functionName: string) => Steps}
 */
function* settled(value, functionName) {
  if (typeof value?.then !== 'function') return value;
  const wait = (done) => {
    if (done) return Promise.allSettled([value]).then(([outcome]) => process.nextTick(done, null, outcome));
    const message = `Expected boolean to be returned from the "${functionName}" function but got ${received(value)}.`;
    throw coded(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
  };
  const outcome = yield step([functionName], wait);
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** @type {(steps: Steps) => any} */
function runBlocking(steps) {
  let next = steps.next();
  while (!next.done) {
    const { call, args, syscall, paths } = next.value;
    let result;
    try {
      result = call(...args, undefined);
    } catch (thrown) {
      next = steps.throw(fileError(asFailure(thrown), syscall, ...paths));
      continue;
    }
    next = steps.next(result);
  }
  return next.value;
}

/**
 * What the operation throws before its first step, such as a bad argument, is thrown from here.
 * @type {(steps: Steps, succeed: (value: any) => void, fail: (error: Error) => void, isForPromise?: boolean) => void}
 */
function runAsync(steps, succeed, fail, isForPromise = false) {
  const start = ({ call, args, syscall, paths }) => {
    native.nextCallIsForPromise(isForPromise);
    call(...args, (failure, result) => {
      let next, error;
      try {
        next = failure ? steps.throw(fileError(failure, syscall, ...paths)) : steps.next(result);
      } catch (thrown) {
        error = thrown;
      }
      // Inside the `catch`, the engine would not note the line if the script threw it again.
      if (!next) return fail(error);
      return next.done ? succeed(next.value) : start(next.value);
    });
  };
  const first = steps.next();
  if (first.done) process.nextTick(succeed, first.value);
  else start(first.value);
}

/** @type {(operation: Operation) => (...args: any[]) => any} */
const blockingForm =
  (operation) =>
  (...args) =>
    runBlocking(operation(...args));

/**
 * @param {Operation} operation
 * @param {(value: any) => unknown[]} [spread] Turns the result into the callback's arguments after the error.
 * @returns {(...args: any[]) => void}
 */
const callbackForm =
  (operation, spread = (value) => (value === undefined ? [] : [value])) =>
  (...args) => {
    const at = args.findLastIndex((arg) => typeof arg === 'function');
    const given = check.func(at < 0 ? args[Math.max(args.length - 1, operation.length)] : args[at], 'cb');
    const callback = followers.callback(given);
    try {
      runAsync(operation(...args.slice(0, at)), (value) => callback(null, ...spread(value)), callback);
    } catch (error) {
      if (error?.name !== 'AbortError') throw error;
      process.nextTick(callback, error);
    }
  };

/** @type {(operation: Operation) => (...args: any[]) => Promise<any>} */
const promiseForm =
  (operation) =>
  (...args) =>
    new Promise((resolve, reject) => runAsync(operation(...args), resolve, reject, true));

/**
 * One form of each operation, under its name.
 * @type {(operations: Record<string, Operation>, form: Function, suffix?: string) => Record<string, any>}
 */
function formsOf(operations, form, suffix = '') {
  const named = ([name, operation]) => [
    name + suffix,
    Object.defineProperty(form(operation), 'name', { value: name + suffix }),
  ];
  return Object.fromEntries(Object.entries(operations).map(named));
}

module.exports = { blockingForm, callbackForm, formsOf, promiseForm, runBlocking, settled, step };
