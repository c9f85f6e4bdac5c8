// Deflate and gzip. Streams and callbacks do their work on the pool.

const { Buffer } = require('./buffer');
const { bytesOf } = require('./crypto/inputs');
const { adopting, callable } = require('./internal/callable');
const check = require('./internal/check');
const { absent, notSupported } = require('./internal/errors');
const native = require('./native');
const { Transform } = require('./stream/transform');
const { Codec, dataError, gatherer } = require('./zlib/codec');

const numbered = (first, names) =>
  Object.fromEntries(names.split(' ').map((name, index) => [`Z_${name}`, first + index]));

/** @type {Readonly<Record<string, number>>} */
const constants = Object.freeze({
  ...numbered(0, 'NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK'),
  ...numbered(-6, 'VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT'),
  ...numbered(-1, 'DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED'),
  ...numbered(0, 'DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED'),
  Z_BEST_COMPRESSION: 9,
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_DEFAULT_CHUNK: 16384,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_DEFAULT_LEVEL: -1,
});

/** @type {WeakMap<object, number>} The empty chunks that stand for a flush. */
const flushes = new WeakMap();

class Zlib extends adopting(Transform) {
  #codec;
  #flush;
  #finishFlush;
  /** The next step, while the reader has enough. */
  #resume;
  _handle = { close() {} };

  /** @param {InstanceType<typeof Codec>} codec @param {Record<string, any>} options */
  constructor(codec, { flush = constants.Z_NO_FLUSH, finishFlush = constants.Z_FINISH, ...options }) {
    super({ ...options, encoding: undefined, objectMode: false });
    [this.#codec, this.#flush, this.#finishFlush] = [codec, flush, finishFlush];
  }

  /** @type {number} */
  get bytesWritten() {
    return this.#codec.bytesTaken;
  }

  #process(input, flush, done) {
    let hasRoom = true;
    const takenBefore = this.bytesWritten;
    const steps = this.#codec.steps(input, flush, (chunk) => (hasRoom = this.push(chunk)));
    const advance = (failure, result) => {
      if (this.destroyed) return done();
      if (failure) return done(dataError(failure));
      let next;
      try {
        next = steps.next(result);
      } catch (error) {
        if (!error?.code?.startsWith?.('Z_')) throw error;
        return done(error);
      }
      if (next.done && this.bytesWritten - takenBefore < input.length) this.push(null);
      if (next.done) return done();
      const run = () => {
        hasRoom = true;
        this.#codec.run(next.value, advance);
      };
      return hasRoom ? run() : (this.#resume = run);
    };
    advance();
  }

  _transform(chunk, _encoding, done) {
    this.#process(chunk, flushes.get(chunk) ?? this.#flush, done);
  }

  _flush(done) {
    this.#process(Buffer.alloc(0), this.#finishFlush, done);
  }

  _read(size) {
    const resume = this.#resume;
    this.#resume = undefined;
    resume?.();
    super._read(size);
  }

  _destroy(error, done) {
    this.#codec.reset();
    done(error);
  }

  /** @type {(chunk: Uint8Array, flush: number) => Uint8Array} Undocumented, like `_handle`, but `tar` compresses with them. */
  _processChunk(chunk, finishFlush) {
    return atOnce(this.#codec, chunk, { finishFlush });
  }

  /** @type {(kind?: any, callback?: Function) => void} */
  flush(kind = constants.Z_FULL_FLUSH, callback = undefined) {
    if (typeof kind === 'function') [kind, callback] = [constants.Z_FULL_FLUSH, kind];
    const marker = Buffer.alloc(0);
    flushes.set(marker, kind);
    if (!this.writableEnded) this.write(marker, callback);
    else if (callback && this.writableFinished) process.nextTick(callback);
    else if (callback) this.once('end', callback);
  }

  /** @type {() => void} */
  reset() {
    this.#codec.reset();
  }

  /** @type {(callback?: Function) => void} */
  close(callback) {
    if (callback) require('./stream/finished').finished(this, callback);
    this.destroy();
  }

  /** @type {() => never} */
  params() {
    throw notSupported('Changing the level of a zlib stream');
  }
}
const Base = callable(Zlib);

function atOnce(codec, data, options) {
  const output = gatherer(options);
  const steps = codec.steps(bytesOf(data, 'buffer'), options.finishFlush ?? constants.Z_FINISH, output.add);
  try {
    for (let next = steps.next(); !next.done;) next = steps.next(codec.run(next.value, undefined));
  } catch (thrown) {
    throw Error.isError(thrown) ? thrown : dataError(thrown);
  }
  return output.whole();
}

const withInfo = (buffer, options, engine) => (options?.info ? { buffer, engine: engine() } : buffer);

function throughStream(stream, data, options, callback) {
  const output = gatherer(options);
  stream.on('error', callback).on('end', () =>
    callback(
      null,
      withInfo(output.whole(), options, () => stream),
    ),
  );
  stream.on('data', (chunk) => {
    try {
      output.add(chunk);
    } catch (error) {
      stream.destroy(error);
    }
  });
  stream.end(bytesOf(data, 'buffer'));
}

/** Packages look for `createBrotliCompress` to see whether there is Brotli, so that has no stand-in. */
const LEFT_OUT = ['brotliCompress', 'brotliCompressSync', 'brotliDecompress', 'brotliDecompressSync'];

/** @type {Record<string, any>} */
const zlib = {
  ...constants,
  constants,
  /** @type {(data: any, start?: number) => number} */
  crc32(data, start = 0) {
    return native.crc32(bytesOf(data, 'data'), check.integer(start, 'value', 0, 2 ** 32 - 1));
  },
  ...absent('zlib', LEFT_OUT),
};

/** @type {Record<string, ['raw' | 'zlib' | 'gzip' | 'either', boolean]>} The wrapping, and whether it compresses. */
const KINDS = {
  Deflate: ['zlib', true],
  DeflateRaw: ['raw', true],
  Gzip: ['gzip', true],
  Inflate: ['zlib', false],
  InflateRaw: ['raw', false],
  Gunzip: ['gzip', false],
  Unzip: ['either', false],
};

for (const [name, kind] of Object.entries(KINDS)) {
  const Kind = class extends adopting(Base) {
    constructor(options) {
      super(new Codec(...kind, options ?? {}), options ?? {});
    }
  };
  const call = name[0].toLowerCase() + name.slice(1);
  zlib[name] = callable(Object.defineProperty(Kind, 'name', { value: name }));
  zlib[`create${name}`] = (options) => new Kind(options);
  zlib[`${call}Sync`] = (data, options) => {
    const codec = new Codec(...kind, options ?? {});
    return withInfo(atOnce(codec, data, options ?? {}), options, () => new Base(codec, options));
  };
  zlib[call] = (data, options, callback) => {
    if (typeof options === 'function') [options, callback] = [{}, options];
    throughStream(new Kind(options), data, options ?? {}, check.func(callback, 'callback'));
  };
}

module.exports = zlib;
