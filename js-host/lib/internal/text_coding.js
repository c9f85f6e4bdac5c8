// TextEncoder and TextDecoder.

const native = require('../native');
const check = require('./check');
const { asBytes, encodeAtMost, isAnyArrayBuffer } = require('./bytes');
const { coded, invalidArgType } = require('./errors');
const { describeInterface } = require('./web_interface');

const inspectCustom = Symbol.for('nodejs.util.inspect.custom');

const checkOptions = (options) => check.object(options ?? {}, 'options');

class TextEncoder {
  /** @type {string} */
  get encoding() {
    return 'utf-8';
  }

  /**
   * @param {string} [input]
   * @returns {Uint8Array}
   */
  encode(input = '') {
    return new Uint8Array(native.encode(`${input}`, 'utf8'));
  }

  /**
   * @param {string} source
   * @param {Uint8Array} destination
   * @returns {{ read: number, written: number }}
   */
  encodeInto(source, destination) {
    check.string(source, 'src');
    if (!(destination instanceof Uint8Array)) throw invalidArgType('dest', 'an instance of Uint8Array', destination);
    const bytes = encodeAtMost(source, 'utf8', destination.length);
    destination.set(bytes);
    return { read: native.decode(bytes, 'utf8').length, written: bytes.length };
  }

  [inspectCustom](depth) {
    return depth < 0 ? this : { encoding: this.encoding };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** The decoder of the stream in progress, if there is one. */
  #decoder;

  /**
   * @param {string} [label]
   * @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options]
   */
  constructor(label = 'utf-8', options) {
    const { fatal, ignoreBOM } = checkOptions(options);
    this.#encoding = native.encodingName(`${label}`.toWellFormed());
    if (this.#encoding === undefined || this.#encoding === 'replacement') {
      const message = `The "${this.#encoding ?? label}" encoding is not supported`;
      throw coded(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', message);
    }
    this.#fatal = Boolean(fatal);
    this.#ignoreBOM = Boolean(ignoreBOM);
  }

  /**
   * @param {ArrayBufferView | ArrayBufferLike} [input]
   * @param {{ stream?: boolean }} [options]
   * @returns {string}
   */
  decode(input = new Uint8Array(0), options) {
    const isLast = !checkOptions(options).stream;
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      const message = 'The "list" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.';
      throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', message);
    }
    this.#decoder ??= native.newDecoder(this.#encoding, this.#fatal, this.#ignoreBOM);
    const text = this.#decoder(asBytes(input), isLast);
    if (isLast || text === undefined) this.#decoder = undefined;
    if (text !== undefined) return text;
    const message = `The encoded data was not valid for encoding ${this.#encoding}`;
    throw coded(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', message);
  }

  /** @type {string} */
  get encoding() {
    return this.#encoding;
  }

  /** @type {boolean} */
  get fatal() {
    return this.#fatal;
  }

  /** @type {boolean} */
  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  [inspectCustom](depth, options) {
    if (depth < 0) return this;
    const { encoding, fatal, ignoreBOM } = this;
    return `${this.constructor.name} ${require('../util/inspect').inspect({ encoding, fatal, ignoreBOM }, options)}`;
  }
}

describeInterface(TextEncoder);
describeInterface(TextDecoder);

module.exports = { TextDecoder, TextEncoder };
