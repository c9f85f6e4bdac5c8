// The Buffer class and its static methods.

const native = require('../native');
const check = require('../internal/check');
const { asBytes, encode, isAnyArrayBuffer, isTypedArray } = require('../internal/bytes');
const { knownEncoding, normalizeEncoding } = require('../internal/encodings');
const { invalidArgType, outOfRange } = require('../internal/errors');
const { MAX_LENGTH, checkBytes, checkIndex, outOfBounds } = require('./limits');

/**
 * Makes the instances. `Buffer` shares its prototype, but takes other arguments and can be called without `new`.
 * @type {any}
 */
const Bytes = class extends Uint8Array {};

/** @type {(value: any, encodingOrOffset?: any, length?: number) => any} */
function Buffer(value, encodingOrOffset, length) {
  if (typeof value !== 'number') return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw invalidArgType('string', 'of type string', value);
  return allocUnsafe(value);
}

function fromString(text, encoding) {
  return new Bytes(encode(text, encoding && typeof encoding === 'string' ? knownEncoding(encoding) : 'utf8'));
}

function viewOf(arrayBuffer, byteOffset, length) {
  if (byteOffset === undefined && length === undefined) return new Bytes(arrayBuffer);
  const start = Number(byteOffset) || 0;
  const room = arrayBuffer.byteLength - start;
  if (room < 0) throw outOfBounds('offset');
  if (length === undefined) return new Bytes(arrayBuffer, start);
  if (length > room) throw outOfBounds('length');
  return new Bytes(arrayBuffer, start, length > 0 ? length : 0);
}

function copyOf(arrayLike) {
  if (!(typeof arrayLike.length === 'number' && arrayLike.length > 0)) return new Bytes(0);
  const copy = new Bytes(arrayLike.length);
  copy.set(arrayLike);
  return copy;
}

/** Gives undefined if the object does not stand for any bytes. */
function fromObject(object, encodingOrOffset, length) {
  if (isAnyArrayBuffer(object)) return viewOf(object, encodingOrOffset, length);
  const inner = object.valueOf?.();
  const isWrapper = inner !== object && inner !== null && (typeof inner === 'string' || typeof inner === 'object');
  if (isWrapper) return from(inner, encodingOrOffset, length);
  if (object.length !== undefined || isAnyArrayBuffer(object.buffer)) return copyOf(object);
  if (object.type === 'Buffer' && Array.isArray(object.data)) return copyOf(object.data);
  const text = object[Symbol.toPrimitive]?.('string');
  return typeof text === 'string' ? fromString(text, encodingOrOffset) : undefined;
}

/** @type {(value: any, encodingOrOffset?: any, length?: number) => any} */
function from(value, encodingOrOffset, length) {
  if (typeof value === 'string') return fromString(value, encodingOrOffset);
  if (value instanceof ArrayBuffer) return viewOf(value, encodingOrOffset, length);
  const buffer = typeof value === 'object' && value !== null && fromObject(value, encodingOrOffset, length);
  if (buffer) return buffer;
  const expected = 'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object';
  throw invalidArgType('first argument', expected, value);
}

/** @type {(view: any, offset?: number, length?: number) => any} */
function copyBytesFrom(view, offset, length) {
  if (!isTypedArray(view)) throw invalidArgType('view', 'an instance of TypedArray', view);
  const start = checkIndex(offset, 'offset', 0);
  if (start >= view.length) return new Bytes(0);
  return new Bytes(asBytes(view.subarray(start, start + checkIndex(length, 'length', view.length))));
}

/** @type {(...bytes: number[]) => any} */
const of = (...bytes) => new Bytes(bytes);

/** @type {(size: number, fill?: unknown, encoding?: string) => any} */
function alloc(size, fill, encoding) {
  const buffer = allocUnsafe(size);
  return fill === undefined || size === 0 ? buffer : buffer.fill(fill, 0, buffer.length, encoding);
}

/**
 * There is no pool, so the memory is zeroed all the same.
 * @type {(size: number) => any}
 */
function allocUnsafe(size) {
  check.number(size, 'size');
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Bytes(size);
}

/** @type {(value: unknown) => boolean} */
const isBuffer = (value) => value instanceof Bytes;

/** @type {(first: Uint8Array, second: Uint8Array) => number} */
const compare = (first, second) => native.compareBytes(checkBytes(first, 'buf1'), checkBytes(second, 'buf2'));

/** @type {(name: unknown) => boolean} */
const isEncoding = (name) => typeof name === 'string' && normalizeEncoding(name) !== undefined;

/** @type {(list: Uint8Array[], totalLength?: number) => any} */
function concat(list, totalLength) {
  if (check.array(list, 'list').length === 0) return new Bytes(0);
  let sum = 0;
  for (let index = 0; index < list.length; index++) sum += checkBytes(list[index], `list[${index}]`).length;
  const whole = new Bytes(checkIndex(totalLength, 'length', sum));
  let offset = 0;
  for (const part of list) {
    const fitting = offset + part.length > whole.length ? part.subarray(0, whole.length - offset) : part;
    whole.set(fitting, offset);
    offset += fitting.length;
  }
  return whole;
}

/**
 * Hex and base64 are taken to be well formed.
 * @type {(value: any, encoding?: string) => number}
 */
function byteLength(value, encoding) {
  if (typeof value !== 'string') {
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    throw invalidArgType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
  }
  switch (normalizeEncoding(encoding ?? 'utf8')) {
    case 'ascii':
    case 'latin1':
      return value.length;
    case 'utf16le':
      return value.length * 2;
    case 'hex':
      return Math.floor(value.length / 2);
    case 'base64':
    case 'base64url':
      return Math.floor((value.replace(/={1,2}$/, '').length * 3) / 4);
    default:
      return encode(value, 'utf8').byteLength;
  }
}

Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, 'prototype', { value: Bytes.prototype });
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });
Bytes.prototype.constructor = Buffer;
Object.assign(Buffer, {
  poolSize: 8192,
  from,
  copyBytesFrom,
  of,
  alloc,
  allocUnsafe,
  allocUnsafeSlow: allocUnsafe,
  isBuffer,
  compare,
  isEncoding,
  concat,
  byteLength,
});

module.exports = { Buffer: /** @type {any} */ (Buffer) };
