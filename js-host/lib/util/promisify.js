// `util.promisify` and `util.callbackify`.

const check = require('../internal/check');
const { coded } = require('../internal/errors');
const { isPromise } = require('./types');

const CUSTOM = Symbol.for('nodejs.util.promisify.custom');

/** So that promisifying it again gives the same function. */
const markPromisified = (fn) => Object.defineProperty(fn, CUSTOM, { value: fn, configurable: true });

/** @type {(original: Function) => (...args: any[]) => Promise<any>} */
function promisify(original) {
  check.func(original, 'original');
  if (original[CUSTOM]) return markPromisified(check.func(original[CUSTOM], 'util.promisify.custom'));

  function promisified(...args) {
    return new Promise((resolve, reject) => {
      const result = original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
      if (!isPromise(result)) return;
      const warning = 'Calling promisify on a function that returns a Promise is likely a mistake.';
      process.emitWarning(warning, 'DeprecationWarning', 'DEP0174');
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(promisified), Object.getOwnPropertyDescriptors(original));
}

promisify.custom = CUSTOM;

/** A callback takes a falsy first argument for success, so such a reason is wrapped. */
const asFailure = (reason) =>
  reason || coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value', { reason });

/** @type {(original: (...args: any[]) => Promise<any>) => (...args: any[]) => void} */
function callbackify(original) {
  check.func(original, 'original');

  function callbackified(...args) {
    const callback = check.func(args.pop(), 'last argument').bind(this);
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (reason) => process.nextTick(callback, asFailure(reason)),
    );
  }
  return Object.defineProperties(callbackified, {
    ...Object.getOwnPropertyDescriptors(original),
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

module.exports = { callbackify, promisify };
