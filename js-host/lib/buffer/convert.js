// The functions of the buffer module that validate and convert text.

const native = require('../native');
const { asBytes, encode, isAnyArrayBuffer, isTypedArray } = require('../internal/bytes');
const { normalizeEncoding } = require('../internal/encodings');
const { coded, invalidArgType, missingArgs } = require('../internal/errors');
const { Buffer } = require('./class');
const { checkBytes } = require('./limits');

function bytesToValidate(input) {
  if (!isTypedArray(input) && !isAnyArrayBuffer(input)) {
    throw invalidArgType('input', 'an instance of ArrayBuffer, Buffer, or TypedArray', input);
  }
  if ((input.buffer ?? input).detached) throw coded(Error, 'ERR_INVALID_STATE', 'Cannot validate on a detached buffer');
  return asBytes(input);
}

/** @type {(input: ArrayBufferView | ArrayBufferLike) => boolean} */
const isUtf8 = (input) => native.isUtf8(bytesToValidate(input));

/** @type {(input: ArrayBufferView | ArrayBufferLike) => boolean} */
const isAscii = (input) => bytesToValidate(input).every((byte) => byte < 0x80);

const invalidCharacter = (message = 'Invalid character') => new DOMException(message, 'InvalidCharacterError');

/** @type {(input: string) => string} */
function atob(input) {
  if (arguments.length === 0) throw missingArgs('input');
  const padded = `${input}`.replace(/[\t\n\f\r ]/g, '');
  const digits = padded.length % 4 === 0 ? padded.replace(/={1,2}$/, '') : padded;
  if (/[^A-Za-z0-9+/]/.test(digits)) throw invalidCharacter();
  if (digits.length % 4 === 1) throw invalidCharacter('The string to be decoded is not correctly encoded.');
  return native.decode(new Uint8Array(encode(digits, 'base64')), 'latin1');
}

/** @type {(input: string) => string} */
function btoa(input) {
  if (arguments.length === 0) throw missingArgs('input');
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter();
  return native.decode(new Uint8Array(encode(text, 'latin1')), 'base64');
}

/** @type {(source: Uint8Array, fromEncoding: string, toEncoding: string) => Uint8Array} */
function transcode(source, fromEncoding, toEncoding) {
  checkBytes(source, 'source');
  const [from, to] = [fromEncoding, toEncoding].map(normalizeEncoding);
  if (![from, to].every((encoding) => ['ascii', 'latin1', 'utf8', 'utf16le'].includes(encoding))) {
    const code = 'U_ILLEGAL_ARGUMENT_ERROR';
    throw Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno: 1 });
  }
  const text = native.decode(source, from);
  const unfit = { ascii: /\P{ASCII}/gu, latin1: /[\u0100-\u{10ffff}]/gu }[to];
  return Buffer.from(unfit ? text.replace(unfit, '?') : text, to);
}

module.exports = { atob, btoa, isAscii, isUtf8, transcode };
