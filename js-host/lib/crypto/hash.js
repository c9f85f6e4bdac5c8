// Hashes and HMAC, which are also streams.

const { Buffer } = require('../buffer');
const { coded } = require('../internal/errors');
const native = require('../native');
const { Transform } = require('../stream/transform');
const { bytesOf, digestNamed } = require('./inputs');
const { KeyObject } = require('./keys');

const encoded = (sum, encoding) =>
  Buffer.isEncoding(encoding) ? Buffer.from(sum).toString(encoding) : Buffer.from(sum);

function start(algorithm) {
  const name = digestNamed(algorithm, 'algorithm');
  if (!name) throw new Error('Digest method not supported');
  return native.newHash(name, undefined);
}

class Hash extends Transform {
  #handle;
  #isFinal = false;

  /** @param {object} handle @param {object} [options] */
  constructor(handle, options) {
    super(options);
    this.#handle = handle;
  }

  #open() {
    if (this.#isFinal) throw coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this.#handle;
  }

  /** @type {(data: any, encoding?: string) => this} */
  update(data, encoding) {
    native.addToHash(this.#open(), bytesOf(data, 'data', encoding));
    return this;
  }

  /** @type {(encoding?: string) => any} */
  digest(encoding) {
    const sum = native.sumOfHash(this.#open());
    this.#isFinal = true;
    return encoded(sum, encoding);
  }

  /** @type {(options?: object) => Hash} */
  copy(options) {
    return new Hash(native.copyHash(this.#open()), options);
  }

  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }

  _flush(done) {
    done(null, encoded(native.sumOfHash(this.#handle)));
  }
}

class Hmac extends Hash {}

/** @type {(algorithm: string, key: any, options?: { encoding?: string }) => Hmac} */
function createHmac(algorithm, key, options) {
  const name = digestNamed(algorithm, 'hmac');
  if (!name) throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${algorithm}`);
  const secret = key instanceof KeyObject ? key.export() : bytesOf(key, 'key', options?.encoding);
  return new Hmac(native.newHash(name, secret), options);
}

/** @type {(algorithm: string, data: any, options?: any) => any} */
function hash(algorithm, data, options = 'hex') {
  const encoding = typeof options === 'string' ? options : (options.outputEncoding ?? 'hex');
  const handle = start(algorithm);
  native.addToHash(handle, bytesOf(data, 'input'));
  return encoded(native.sumOfHash(handle), encoding);
}

module.exports = {
  Hash,
  Hmac,
  /** @type {(algorithm: string, options?: object) => Hash} */
  createHash: (algorithm, options) => new Hash(start(algorithm), options),
  createHmac,
  hash,
};
