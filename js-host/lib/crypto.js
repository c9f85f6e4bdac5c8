// Hashes, HMAC, PBKDF2 and random bytes.

const { Buffer } = require('./buffer');
const { bytesOf, digestNamed } = require('./crypto/inputs');
const random = require('./crypto/random');
const check = require('./internal/check');
const { absent, coded } = require('./internal/errors');
const { defineLazily } = require('./internal/lazy');
const native = require('./native');

const INT32_MAX = 2 ** 31 - 1;

/** @returns {[Uint8Array, Uint8Array, number, number, string]} */
function checked(password, salt, iterations, keylen, digest) {
  const name = digestNamed(digest, 'digest');
  const inputs = [bytesOf(password, 'password'), bytesOf(salt, 'salt')];
  check.integer(iterations, 'iterations', 1, INT32_MAX);
  check.integer(keylen, 'keylen', 0, INT32_MAX);
  if (!name) throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${digest}`);
  return [inputs[0], inputs[1], iterations, keylen, name];
}

/** @type {(password: any, salt: any, iterations: number, keylen: number, digest: any, callback: Function) => void} */
function pbkdf2(password, salt, iterations, keylen, digest, callback) {
  const job = checked(password, salt, iterations, keylen, typeof digest === 'function' ? undefined : digest);
  check.func(callback, 'callback');
  native.pbkdf2(...job, (failure, key) => {
    if (failure) callback(require('./internal/system_error').callError(failure, 'pbkdf2'));
    else callback(null, Buffer.from(key));
  });
}

/** @type {(password: any, salt: any, iterations: number, keylen: number, digest: string) => Uint8Array} */
function pbkdf2Sync(password, salt, iterations, keylen, digest) {
  return Buffer.from(native.pbkdf2(...checked(password, salt, iterations, keylen, digest), undefined));
}

/** @type {(first: any, second: any) => boolean} */
function timingSafeEqual(first, second) {
  const [left, right] = [bytesOf(check.object(first, 'buf1'), 'buf1'), bytesOf(check.object(second, 'buf2'), 'buf2')];
  if (left.length === right.length) return left.reduce((found, byte, index) => found | (byte ^ right[index]), 0) === 0;
  throw coded(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
}

const LEFT_OUT = `createCipheriv createDecipheriv createPrivateKey createPublicKey createSign createVerify
  createDiffieHellman createECDH generateKey generateKeyPair generateKeyPairSync generateKeySync hkdf hkdfSync
  privateDecrypt privateEncrypt publicDecrypt publicEncrypt scrypt scryptSync sign verify X509Certificate`;
const SUBTLE = 'decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey';

const subtle = {
  ...absent('crypto.subtle', SUBTLE.split(' ')),
  /** @type {(algorithm: any, data: any) => Promise<ArrayBuffer>} */
  async digest(algorithm, data) {
    const sum = require('./crypto/hash').hash(`${algorithm.name ?? algorithm}`.replace('-', ''), data, 'buffer');
    await require('./timers/promises').setImmediate();
    return new Uint8Array(sum).buffer;
  },
};

module.exports = {
  ...random,
  ...require('./crypto/keys'),
  /** @type {() => string[]} */
  getHashes: () => native.digests(),
  pbkdf2,
  pbkdf2Sync,
  timingSafeEqual,
  webcrypto: { getRandomValues: random.getRandomValues, randomUUID: random.randomUUID, subtle },
  subtle,
  constants: {},
  /** @type {() => string[]} */
  getCiphers: () => [],
  /** @type {() => number} */
  getFips: () => 0,
  pseudoRandomBytes: random.randomBytes,
  ...absent('crypto', LEFT_OUT.split(/\s+/)),
};

// They need the stream classes, which take longer to load than all the rest.
for (const name of ['Hash', 'Hmac', 'createHash', 'createHmac', 'hash']) {
  defineLazily(module.exports, { [name]: () => require('./crypto/hash')[name] });
}
