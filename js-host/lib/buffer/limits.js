// The limits of buffers, and the checks of arguments that their methods share.

const check = require('../internal/check');
const { coded, invalidArgType } = require('../internal/errors');

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const MAX_STRING_LENGTH = 2 ** 29 - 24;

/** @type {(value: unknown, name: string) => Uint8Array} */
function checkBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  throw invalidArgType(name, 'an instance of Buffer or Uint8Array', value);
}

/**
 * Checks an offset or a length that may be left out.
 * @type {(value: unknown, name: string, fallback: number, max?: number) => number}
 */
const checkIndex = (value, name, fallback, max = MAX_LENGTH) =>
  value === undefined ? fallback : check.integer(value, name, 0, max);

/** @type {(name?: string) => Error} */
function outOfBounds(name) {
  const message = name ? `"${name}" is outside of buffer bounds` : 'Attempt to access memory outside buffer bounds';
  return coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', message);
}

module.exports = { MAX_LENGTH, MAX_STRING_LENGTH, checkBytes, checkIndex, outOfBounds };
