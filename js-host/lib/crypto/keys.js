// Secret keys, for HMAC. There are no keys in pairs.

const { Buffer } = require('../buffer');
const { bytesOf } = require('./inputs');

class KeyObject {
  #bytes;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = Buffer.from(bytes);
  }

  /** @type {'secret'} */
  get type() {
    return 'secret';
  }

  /** @type {number} */
  get symmetricKeySize() {
    return this.#bytes.length;
  }

  /** @type {(options?: { format?: string }) => any} */
  export(options) {
    return options?.format === 'jwk' ? { kty: 'oct', k: this.#bytes.toString('base64url') } : Buffer.from(this.#bytes);
  }

  /** @type {(other: KeyObject) => boolean} */
  equals(other) {
    return this.#bytes.equals(other.#bytes);
  }

  get [Symbol.toStringTag]() {
    return 'KeyObject';
  }
}

/** @type {(key: any, encoding?: string) => KeyObject} */
const createSecretKey = (key, encoding) => new KeyObject(bytesOf(key, 'key', encoding));

module.exports = { KeyObject, createSecretKey };
