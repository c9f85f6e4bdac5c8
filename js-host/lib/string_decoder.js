// The string_decoder module: decodes chunks of bytes without splitting the characters that span them.

const native = require('./native');
const { Buffer } = require('./buffer');
const { asBytes, isContinuation } = require('./internal/bytes');
const { knownEncoding } = require('./internal/encodings');
const { invalidArgType } = require('./internal/errors');

const NOTHING = new Uint8Array(0);
const held = Symbol('held');

/** How many bytes the first byte of a UTF-8 character announces. */
function utf8Size(first) {
  const leadingOnes = Math.clz32(~first << 24);
  return leadingOnes <= 4 ? leadingOnes : 1;
}

function unfinishedUtf8(bytes) {
  let count = 1;
  while (count < 3 && isContinuation(bytes[bytes.length - count])) count++;
  return count <= bytes.length && count < utf8Size(bytes[bytes.length - count]) ? count : 0;
}

function unfinishedUtf16(bytes) {
  const odd = bytes.length % 2;
  const endsInHighSurrogate = (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8;
  return endsInHighSurrogate ? odd + 2 : odd;
}

const unfinishedBase64 = (bytes) => bytes.length % 3;

/** For each encoding that needs it, how many bytes at the end have to wait for more. */
const countUnfinished = {
  utf8: unfinishedUtf8,
  utf16le: unfinishedUtf16,
  base64: unfinishedBase64,
  base64url: unfinishedBase64,
};

/**
 * Not a class, because older packages inherit from it with `StringDecoder.call(this)`.
 * @type {any}
 */
const StringDecoder = function (/** @type {string | undefined} */ encoding) {
  this.encoding = knownEncoding(encoding || 'utf8');
  Object.defineProperty(this, held, { value: NOTHING, writable: true });
};

/** @type {(chunk: ArrayBufferView | string) => string} */
StringDecoder.prototype.write = function write(chunk) {
  if (typeof chunk === 'string') return chunk;
  if (!ArrayBuffer.isView(chunk)) throw invalidArgType('buf', 'an instance of Buffer, TypedArray, or DataView', chunk);
  const bytes = this[held].length === 0 ? asBytes(chunk) : Buffer.concat([this[held], asBytes(chunk)]);
  const end = bytes.length - (countUnfinished[this.encoding]?.(bytes) ?? 0);
  const isComplete = end === bytes.length;
  // A copy, since the caller may reuse the chunk.
  this[held] = isComplete ? NOTHING : new Uint8Array(bytes.subarray(end));
  return native.decode(isComplete ? bytes : bytes.subarray(0, end), this.encoding);
};

/** @type {(chunk?: ArrayBufferView | string) => string} */
StringDecoder.prototype.end = function end(chunk) {
  const text = chunk === undefined ? '' : this.write(chunk);
  const rest = this[held];
  this[held] = NOTHING;
  return text + native.decode(rest, this.encoding);
};

module.exports = { StringDecoder };
