// Telling binary data apart, and moving text in and out of it.

const native = require('../native');

/** @typedef {import('./encodings').Encoding} Encoding */

/** @type {(value: unknown) => value is ArrayBufferLike} */
function isAnyArrayBuffer(value) {
  const kind = native.classOf(value);
  return kind === 'ArrayBuffer' || kind === 'SharedArrayBuffer';
}

/** @type {(value: unknown) => boolean} */
const isTypedArray = (value) => ArrayBuffer.isView(value) && !(value instanceof DataView);

/**
 * The same memory, seen as bytes.
 * @param {ArrayBufferView | ArrayBufferLike} data
 * @returns {Uint8Array}
 */
function asBytes(data) {
  if (data instanceof Uint8Array) return data;
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return new Uint8Array(data);
}

/**
 * @param {string} text
 * @param {Encoding} encoding
 * @returns {ArrayBuffer}
 */
function encode(text, encoding) {
  if (encoding === 'base64' || encoding === 'base64url') return native.encode(text.split('=', 1)[0], 'base64');
  return native.encode(text, encoding === 'ascii' ? 'latin1' : encoding);
}

/**
 * Whether a byte of UTF-8 is one that follows the first of its character.
 * @type {(byte: number) => boolean}
 */
const isContinuation = (byte) => (byte & 0xc0) === 0x80;

/**
 * Encodes as much of a text as fits, without splitting a UTF-8 character or a UTF-16 unit.
 * @param {string} text
 * @param {Encoding} encoding
 * @param {number} room In bytes.
 * @returns {Uint8Array}
 */
function encodeAtMost(text, encoding, room) {
  // Each unit takes at least a byte. One more keeps the last surrogate pair whole.
  const bytes = new Uint8Array(encode(encoding === 'utf8' ? text.slice(0, room + 1) : text, encoding));
  if (bytes.length <= room) return bytes;
  let end = room;
  if (encoding === 'utf16le') end -= end % 2;
  if (encoding === 'utf8') while (isContinuation(bytes[end])) end--;
  return bytes.subarray(0, end);
}

module.exports = { asBytes, encode, encodeAtMost, isAnyArrayBuffer, isContinuation, isTypedArray };
