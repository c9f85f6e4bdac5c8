// The methods of a buffer that look for a byte, a text or other bytes in it.

const native = require('../native');
const { encode } = require('../internal/bytes');
const { knownEncoding, normalizeEncoding } = require('../internal/encodings');
const { invalidArgType } = require('../internal/errors');

function needleOf(value, encoding) {
  if (typeof value === 'number') return Uint8Array.of(value);
  if (typeof value === 'string') return new Uint8Array(encode(value, knownEncoding(encoding)));
  if (value instanceof Uint8Array) return value;
  throw invalidArgType('value', 'one of type number or string or an instance of Buffer or Uint8Array', value);
}

/** The nearest match that begins at `start`, or beyond it in the direction of the search. */
function findFrom(haystack, needle, start, backwards) {
  if (backwards) return start < 0 ? -1 : native.findBytes(haystack.subarray(0, start + needle.length), needle, true);
  if (start <= 0) return native.findBytes(haystack, needle, false);
  const index = native.findBytes(haystack.subarray(start), needle, false);
  return index === -1 ? -1 : start + index;
}

/** As `findFrom`, for whole UTF-16 units only. */
function findUnitsFrom(haystack, needle, start, backwards) {
  if (needle.length < 2) return -1;
  const units = needle.subarray(0, needle.length - (needle.length % 2));
  let index = findFrom(haystack, units, start & ~1, backwards);
  while (index % 2 === 1) index = findFrom(haystack, units, backwards ? index - 1 : index + 1, backwards);
  return index;
}

function search(haystack, value, byteOffset, encoding = 'utf8', backwards) {
  if (typeof byteOffset === 'string') return search(haystack, value, undefined, byteOffset, backwards);
  const needle = needleOf(value, encoding);
  let start = Math.trunc(byteOffset);
  if (Number.isNaN(start)) start = backwards ? haystack.length : 0;
  start = Math.min(start < 0 ? start + haystack.length : start, haystack.length);
  if (needle.length === 0) return Math.max(start, 0);
  const isUtf16 = typeof value !== 'number' && normalizeEncoding(encoding) === 'utf16le';
  return (isUtf16 ? findUnitsFrom : findFrom)(haystack, needle, Math.max(start, -1), backwards);
}

/** @type {(value: string | number | Uint8Array, byteOffset?: number | string, encoding?: string) => number} */
function indexOf(value, byteOffset, encoding) {
  return search(this, value, byteOffset, encoding, false);
}

/** @type {(value: string | number | Uint8Array, byteOffset?: number | string, encoding?: string) => number} */
function lastIndexOf(value, byteOffset, encoding) {
  return search(this, value, byteOffset, encoding, true);
}

/** @type {(value: string | number | Uint8Array, byteOffset?: number | string, encoding?: string) => boolean} */
function includes(value, byteOffset, encoding) {
  return search(this, value, byteOffset, encoding, false) !== -1;
}

module.exports = { includes, indexOf, lastIndexOf };
