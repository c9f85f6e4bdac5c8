// The arguments that the functions of `crypto` share.

const { Buffer } = require('../buffer');
const { asBytes, isAnyArrayBuffer } = require('../internal/bytes');
const check = require('../internal/check');
const { invalidArgType } = require('../internal/errors');
const native = require('../native');

/** @type {(value: any, name: string, encoding?: any) => Uint8Array} */
function bytesOf(value, name, encoding) {
  if (typeof value === 'string') return Buffer.from(value, Buffer.isEncoding(encoding) ? encoding : 'utf8');
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return asBytes(value);
  throw invalidArgType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
}

/**
 * The name that the native functions know a digest by, if they do.
 * @type {(given: unknown, name: string) => string | undefined}
 */
function digestNamed(given, name) {
  const plain = check
    .string(given, name)
    .toLowerCase()
    .replace(/^(rsa-)?sha-?(2-)?(?=1|\d{3})/, 'sha')
    .replace('/', '-');
  return native.digests().find((known) => known === plain);
}

module.exports = { bytesOf, digestNamed };
