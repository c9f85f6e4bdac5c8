// What the readable and the writable side of a stream have in common: their options and their kinds of chunk.

const { Buffer } = require('../buffer');
const check = require('../internal/check');
const { invalidArgValue } = require('../internal/errors');
const errors = require('./errors');

const defaultMarks = { bytes: 64 * 1024, objects: 16 };

/** @type {(objectMode?: boolean) => number} */
function getDefaultHighWaterMark(objectMode) {
  return defaultMarks[objectMode ? 'objects' : 'bytes'];
}

/** @type {(objectMode: boolean, value: number) => void} */
function setDefaultHighWaterMark(objectMode, value) {
  defaultMarks[objectMode ? 'objects' : 'bytes'] = check.integer(value, 'value', 0);
}

/** @type {(encoding: any) => string} */
function checkEncoding(encoding) {
  if (!Buffer.isEncoding(encoding)) throw errors.unknownEncoding(encoding);
  return encoding;
}

/**
 * A Buffer on the same memory.
 * @type {(view: ArrayBufferView) => any}
 */
function asBuffer(view) {
  return view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

class Side {
  /** How much is buffered, in bytes, characters or objects. */
  length = 0;
  /** False for the side that the options of a duplex leave out, or once a script has said so. */
  isEnabled = true;

  /**
   * @param {any} stream
   * @param {InstanceType<typeof import('./lifecycle').Lifecycle>} life
   * @param {Record<string, any>} options
   * @param {'readable' | 'writable'} [prefix] Of the options that are for this side of a duplex alone.
   */
  constructor(stream, life, options, prefix) {
    this.stream = stream;
    this.life = life;
    this.objectMode = Boolean(options.objectMode || (prefix && options[`${prefix}ObjectMode`]));
    const key = prefix && (options.highWaterMark ?? null) === null ? `${prefix}HighWaterMark` : 'highWaterMark';
    const mark = options[key] ?? getDefaultHighWaterMark(this.objectMode);
    if (!Number.isInteger(mark) || mark < 0) throw invalidArgValue(`options.${key}`, mark);
    /** @type {number} */
    this.highWaterMark = mark;
    this.defaultEncoding = checkEncoding(options.defaultEncoding ?? 'utf8');
  }

  get hasRoom() {
    return this.length < this.highWaterMark || this.length === 0;
  }

  /** @type {(chunk: any) => number} */
  sizeOf(chunk) {
    return this.objectMode ? 1 : chunk.length;
  }
}

module.exports = { Side, asBuffer, checkEncoding, getDefaultHighWaterMark, setDefaultHighWaterMark };
