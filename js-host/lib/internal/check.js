// Checks of arguments. Each takes the value and its name, and returns the value or throws.

const { invalidArgType, invalidArgValue, outOfRange } = require('./errors');

/**
 * @param {string} type
 * @returns {(value: any, name: string) => any}
 */
const ofType = (type) => (value, name) => {
  if (typeof value !== type) throw invalidArgType(name, `of type ${type}`, value);
  return value;
};

/** @type {(value: unknown, name: string) => boolean} */
const boolean = ofType('boolean');
/** @type {(value: unknown, name: string) => (...args: any[]) => any} */
const func = ofType('function');
/** @type {(value: unknown, name: string) => number} */
const number = ofType('number');
/** @type {(value: unknown, name: string) => string} */
const string = ofType('string');

/** @type {(value: any, name: string, min?: number, max?: number) => number} */
function integer(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  if (!Number.isInteger(number(value, name))) throw outOfRange(name, 'an integer', value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/** @type {(value: any, name: string) => Record<string | symbol, any>} */
function object(value, name) {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isObject) throw invalidArgType(name, 'of type object', value);
  return value;
}

/** @type {(value: unknown, name: string) => any[]} */
function array(value, name) {
  if (!Array.isArray(value)) throw invalidArgType(name, 'an instance of Array', value);
  return value;
}

/** @type {(value: any, name: string, allowed: unknown[]) => any} */
function oneOf(value, name, allowed) {
  if (allowed.includes(value)) return value;
  const list = allowed.map((choice) => (typeof choice === 'string' ? `'${choice}'` : String(choice))).join(', ');
  throw invalidArgValue(name, value, `must be one of: ${list}`);
}

/**
 * Lets `undefined` pass.
 * @type {(value: any, name: string) => any}
 */
function signal(value, name) {
  const isSignal = typeof value === 'object' && value !== null && 'aborted' in value;
  if (value !== undefined && !isSignal) throw invalidArgType(name, 'an instance of AbortSignal', value);
  return value;
}

module.exports = { array, boolean, func, integer, number, object, oneOf, signal, string };
