// The methods of a buffer that convert, copy, fill and compare it.

const native = require('../native');
const check = require('../internal/check');
const { asBytes, encode, encodeAtMost } = require('../internal/bytes');
const { knownEncoding } = require('../internal/encodings');
const { coded, invalidArgType, invalidArgValue, outOfRange } = require('../internal/errors');
const { checkBytes, checkIndex } = require('./limits');

const { fill: fillWithByte, subarray } = Uint8Array.prototype;

/** @type {(encoding?: string, start?: number, end?: number) => string} */
function toString(encoding = 'utf8', start = 0, end = this.length) {
  const isWhole = start === 0 && end === this.length;
  const bytes = isWhole ? this : this.subarray(Math.max(start, 0), Math.max(end, 0));
  return bytes.length === 0 ? '' : native.decode(bytes, knownEncoding(encoding));
}

/** @type {() => { type: 'Buffer', data: number[] }} */
function toJSON() {
  return { type: 'Buffer', data: Array.from(this) };
}

/** @type {(text: string, offset?: any, length?: any, encoding?: string) => number} */
function write(text, offset, length, encoding) {
  if (offset === undefined) return writeAt(this, text, 0, this.length, 'utf8');
  if (typeof offset === 'string' && length === undefined) return writeAt(this, text, 0, this.length, offset);
  const room = this.length - check.integer(offset, 'offset', 0, this.length);
  if (typeof length === 'string') return writeAt(this, text, offset, room, length);
  return writeAt(this, text, offset, Math.min(room, checkIndex(length, 'length', room, this.length)), encoding);
}

function writeAt(buffer, text, offset, room, encodingName) {
  const encoding = knownEncoding(encodingName || 'utf8');
  if (typeof text !== 'string') throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a string');
  const bytes = encodeAtMost(text, encoding, room);
  buffer.set(bytes, offset);
  return bytes.length;
}

/** @type {(value: any, offset?: any, end?: any, encoding?: string) => any} */
function fill(value, offset, end, encoding) {
  if (typeof value === 'string') {
    if (typeof offset === 'string') return fill.call(this, value, 0, undefined, offset);
    if (typeof end === 'string') return fill.call(this, value, offset, undefined, end);
  }
  const pattern = patternOf(value, encoding);
  const start = checkIndex(offset, 'offset', 0);
  const stop = offset === undefined ? this.length : checkIndex(end, 'end', this.length, this.length);
  if (start >= stop) return this;
  if (typeof pattern === 'number') return fillWithByte.call(this, pattern, start, stop);
  if (pattern.length === 0) throw invalidArgValue('value', value);
  this.set(pattern.subarray(0, stop - start), start);
  for (let done = pattern.length; start + done < stop; done *= 2) {
    this.copyWithin(start + done, start, Math.min(start + done, stop - done));
  }
  return this;
}

/** The byte or the bytes that `fill` repeats. */
function patternOf(value, encodingName) {
  if (ArrayBuffer.isView(value)) return asBytes(value);
  if (typeof value !== 'string') return value & 0xff;
  const encoding = knownEncoding(check.string(encodingName ?? '', 'encoding') || 'utf8');
  return value === '' ? 0 : new Uint8Array(encode(value, encoding));
}

/** `copy` takes anything for an index: what is not a usable number counts as 0. */
function looseIndex(value, name, max = Infinity) {
  const index = Number.isFinite(Number(value)) ? Math.floor(value) : 0;
  if (index < 0 || index > max) throw outOfRange(name, max === Infinity ? '>= 0' : `>= 0 && <= ${max}`, index);
  return index;
}

/** @type {(target: ArrayBufferView, targetStart?: number, sourceStart?: number, sourceEnd?: number) => number} */
function copy(target, targetStart = 0, sourceStart = 0, sourceEnd = this.length) {
  if (!ArrayBuffer.isView(target)) throw invalidArgType('target', 'an instance of Buffer or Uint8Array', target);
  const offset = looseIndex(targetStart, 'targetStart');
  const start = looseIndex(sourceStart, 'sourceStart', this.length);
  const end = Math.min(looseIndex(sourceEnd, 'sourceEnd'), this.length);
  const count = Math.min(end - start, target.byteLength - offset);
  if (count <= 0) return 0;
  asBytes(target).set(count === this.length ? this : this.subarray(start, start + count), offset);
  return count;
}

/**
 * Shares the memory, unlike the `slice` of other typed arrays.
 * @type {(start?: number, end?: number) => any}
 */
function slice(start, end) {
  return subarray.call(this, start, end);
}

/** @type {(other: Uint8Array) => boolean} */
function equals(other) {
  return checkBytes(other, 'otherBuffer').length === this.length && native.compareBytes(this, other) === 0;
}

/** @type {(target: Uint8Array, ...ranges: number[]) => number} */
function compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
  const theirs = comparedPart(checkBytes(target, 'target'), 'target', targetStart, targetEnd);
  return native.compareBytes(comparedPart(this, 'source', sourceStart, sourceEnd), theirs);
}

function comparedPart(bytes, role, start, end) {
  const { length } = bytes;
  return bytes.subarray(checkIndex(start, `${role}Start`, 0), checkIndex(end, `${role}End`, length, length));
}

/** @type {(size: number) => () => any} */
const swapper = (size) =>
  function swap() {
    if (this.length % size !== 0) {
      throw coded(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
    }
    for (let start = 0; start < this.length; start += size) {
      for (let low = start, high = start + size - 1; low < high; low++, high--) {
        const byte = this[low];
        this[low] = this[high];
        this[high] = byte;
      }
    }
    return this;
  };

/** Such as `utf8Slice` and `latin1Write`. They are undocumented, but parsers call them. */
const byEncoding = ['ascii', 'base64', 'base64url', 'hex', 'latin1', 'ucs2', 'utf8'].map((encoding) => ({
  [`${encoding}Slice`](start, end) {
    return toString.call(this, encoding, start, end);
  },
  [`${encoding}Write`](text, offset = 0, length = this.length - offset) {
    return write.call(this, text, offset, length, encoding);
  },
}));

module.exports = {
  ...Object.assign({}, ...byEncoding),
  compare,
  copy,
  equals,
  fill,
  slice,
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),
  toJSON,
  toLocaleString: toString,
  toString,
  write,
};
