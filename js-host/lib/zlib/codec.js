// Compressing or expanding one stream of data, in steps of bounded size.

const { Buffer } = require('../buffer');
const { bytesOf } = require('../crypto/inputs');
const check = require('../internal/check');
const { coded } = require('../internal/errors');
const native = require('../native');

const [NO_FLUSH, FINISH] = [0, 4];
const GZIP_MAGIC = 0x1f;
/** A step on the pool copies its input. */
const LONGEST_INPUT = 256 * 1024;

/** @typedef {[Uint8Array, number, number]} Step The input, the flush and the room for output. */

const failure = (code, errno, message) => Object.assign(new Error(message), { errno, code });

/** @type {(thrown: any) => Error} */
const dataError = ({ detail }) =>
  detail === 'Missing dictionary' ? failure('Z_NEED_DICT', 2, detail) : failure('Z_DATA_ERROR', -3, detail);

class Codec {
  #wrapping;
  #level;
  #windowBits;
  #dictionary;
  #room;
  #handle;
  hasEnded = false;
  bytesTaken = 0;

  /** @param {'raw' | 'zlib' | 'gzip' | 'either'} wrapping @param {boolean} compresses @param {Record<string, any>} options */
  constructor(wrapping, compresses, { level = -1, windowBits, dictionary, chunkSize = 16384, strategy }) {
    // It changes only how well the data is compressed, and the compressor has no such choice.
    check.integer(strategy ?? 0, 'options.strategy', 0, 4);
    this.#wrapping = wrapping;
    if (compresses) this.#level = check.integer(level, 'options.level', -1, 9) < 0 ? 6 : level;
    this.#windowBits = check.integer(windowBits || 15, 'options.windowBits', 8, 15);
    this.#dictionary = dictionary && bytesOf(dictionary, 'options.dictionary');
    this.#room = check.integer(chunkSize, 'options.chunkSize', 64);
  }

  /** @type {() => void} */
  reset() {
    [this.#handle, this.hasEnded] = [undefined, false];
  }

  /** @type {(step: Step, done?: Function) => [number, ArrayBuffer, boolean]} */
  run([input, flush, room], done) {
    if (this.#wrapping === 'either') this.#wrapping = input[0] === GZIP_MAGIC ? 'gzip' : 'zlib';
    this.#handle ??= native.newCodec(this.#wrapping, this.#level, this.#windowBits, this.#dictionary);
    return native.runCodec(this.#handle, input, flush, room, done);
  }

  /**
   * Yields each step that the input needs, and is given what `run` has made of that.
   * @type {(input: Uint8Array, flush: number, onOutput: (chunk: Uint8Array) => void) => Generator<Step, void, any>}
   */
  *steps(input, flush, onOutput) {
    for (let mayHaveMore = input.length > 0 || flush !== NO_FLUSH; mayHaveMore;) {
      // A gzip file may be several, one after the other.
      if (this.hasEnded && this.#wrapping === 'gzip' && this.#level === undefined && input[0]) this.reset();
      if (this.hasEnded) return;
      const part = input.subarray(0, LONGEST_INPUT);
      const [taken, output, hasEnded] = yield [part, part.length < input.length ? NO_FLUSH : flush, this.#room];
      [input, this.hasEnded] = [input.subarray(taken), hasEnded];
      this.bytesTaken += taken;
      if (output.byteLength > 0) onOutput(Buffer.from(output));
      mayHaveMore = input.length > 0 || output.byteLength === this.#room;
    }
    if (flush === FINISH && !this.hasEnded) throw failure('Z_BUF_ERROR', -5, 'unexpected end of file');
  }
}

/**
 * Gathers output, up to the limit in the options.
 * @type {(options: { maxOutputLength?: number }) => { add(chunk: Uint8Array): void, whole(): Uint8Array }}
 */
function gatherer({ maxOutputLength = Infinity }) {
  let [chunks, length] = [[], 0];
  const add = (chunk) => {
    if ((length += chunk.length) > maxOutputLength)
      throw coded(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${maxOutputLength} bytes`);
    chunks.push(chunk);
  };
  return { add, whole: () => Buffer.concat(chunks) };
}

module.exports = { Codec, dataError, gatherer };
