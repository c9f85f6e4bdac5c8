// PBKDF2, as work for the thread pool.

const { Buffer } = require('./buffer');
const { asBytes, isAnyArrayBuffer } = require('./internal/bytes');
const check = require('./internal/check');
const { absent, coded, invalidArgType } = require('./internal/errors');
const native = require('./native');

const INT32_MAX = 2 ** 31 - 1;

function bytesOf(value, name) {
  if (typeof value === 'string') return Buffer.from(value);
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return asBytes(value);
  throw invalidArgType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
}

/** @returns {[Uint8Array, Uint8Array, number, number, string]} */
function checked(password, salt, iterations, keylen, digest) {
  const name = check
    .string(digest, 'digest')
    .toLowerCase()
    .replace(/^(rsa-)?sha-?(2-)?/, 'sha')
    .replace('/', '-');
  const inputs = [bytesOf(password, 'password'), bytesOf(salt, 'salt')];
  check.integer(iterations, 'iterations', 1, INT32_MAX);
  check.integer(keylen, 'keylen', 0, INT32_MAX);
  if (!native.digests().includes(name))
    throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${digest}`);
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

const LEFT_OUT = `createCipheriv createDecipheriv createHash createHmac createSign createVerify generateKeyPair
  generateKeyPairSync getRandomValues hash hkdf hkdfSync randomBytes randomFill randomFillSync randomInt randomUUID scrypt
  scryptSync timingSafeEqual`;

module.exports = { pbkdf2, pbkdf2Sync, ...absent('crypto', LEFT_OUT.split(/\s+/)) };
