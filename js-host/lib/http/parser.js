// Cuts the bytes of a connection into HTTP/1 messages. Where a length could be read in two ways, it refuses the message.

const { Buffer } = require('../buffer');
const native = require('../native');
const { distinct, itemsOf } = require('./fields');
const { METHODS } = require('./names');

const MAX_HEADER_SIZE = 16 * 1024;
const NOTHING = Buffer.alloc(0);
const CHUNKED = -1;
const [CR, LF] = [13, 10];

/**
 * @typedef {object} Head
 * @property {number} minor
 * @property {string} first The method, or the status.
 * @property {string} second The target, or the reason.
 * @property {string[]} raw
 * @property {Record<string, string[]>} fields
 * @property {boolean} keepsAlive
 * @property {boolean} wantsUpgrade
 *
 * @typedef {object} Listener
 * @property {number} [mostFields]
 * @property {(head: Head) => 'body' | 'none' | 'upgrade'} onHead
 * @property {(chunk: Uint8Array) => void} onBody
 * @property {(trailers: string[]) => void} onEnd
 * @property {(rest: Uint8Array) => void} onUpgrade
 * @property {(error: Error) => void} onError
 */

class Parser {
  #isRequest;
  #listener;
  #limit;
  #unread = NOTHING;
  /** Takes what it can of the unread bytes, and says whether to go on. Undefined once it has stopped. */
  #next = this.#head;
  #left = 0;
  #isChunked = false;

  /** @param {boolean} isRequest @param {Listener} listener @param {number} [limit] For a head, and for a chunk's line. */
  constructor(isRequest, listener, limit) {
    [this.#isRequest, this.#listener, this.#limit] = [isRequest, listener, limit || MAX_HEADER_SIZE];
  }

  /** @type {boolean} */
  get isBetweenMessages() {
    return this.#next === this.#head && this.#unread.length === 0;
  }

  /** @type {(chunk: any) => void} */
  add(chunk) {
    if (!this.#next) return;
    this.#unread = this.#unread.length > 0 ? Buffer.concat([this.#unread, chunk]) : chunk;
    while (this.#unread.length > 0 && this.#next?.());
  }

  /** @type {() => void} The peer has ended. That ends a body which has no length. */
  finish() {
    if (this.#next === this.#body && this.#left === Infinity) this.#end([]);
  }

  /** @type {() => void} */
  stop() {
    this.#next = undefined;
  }

  #take(count) {
    const taken = this.#unread.subarray(0, count);
    this.#unread = count < this.#unread.length ? this.#unread.subarray(count) : NOTHING;
    return taken;
  }

  #refuse(code) {
    const reason = code
      .slice(4)
      .toLowerCase()
      .replaceAll('_', ' ')
      .replace(/^./, (it) => it.toUpperCase());
    this.stop();
    this.#listener.onError(
      Object.assign(new Error(`Parse Error: ${reason}`), { code, reason, rawPacket: this.#unread }),
    );
    return false;
  }

  #waitForMore() {
    return this.#unread.length > this.#limit && this.#refuse('HPE_HEADER_OVERFLOW');
  }

  #head() {
    // Some clients send a line break after a body.
    if ([CR, LF].includes(this.#unread[0])) return Boolean(this.#take(1));
    const parsed = native.parseHead(this.#unread.subarray(0, this.#limit), this.#isRequest);
    if (parsed === undefined) return this.#waitForMore();
    if (typeof parsed === 'string') return this.#refuse(parsed);
    const [size, minor, first, second, raw] = parsed;
    if (raw.length > 2 * (this.#listener.mostFields || Infinity)) return this.#refuse('HPE_HEADER_OVERFLOW');
    const fields = distinct(raw);
    const length = this.#lengthOf(fields);
    if (typeof length === 'string') return this.#refuse(length);
    if (this.#isRequest && !METHODS.includes(first)) return this.#refuse('HPE_INVALID_METHOD');
    if (this.#isRequest && first !== 'CONNECT' && !/^([/*]|[a-z]+:\/\/)/i.test(second))
      return this.#refuse('HPE_INVALID_URL');
    this.#take(size);
    const options = itemsOf(fields.connection);
    const keepsAlive = minor === 1 ? !options.includes('close') : options.includes('keep-alive');
    const wantsUpgrade = options.includes('upgrade') && 'upgrade' in fields;
    [this.#left, this.#isChunked] = [length, length === CHUNKED];
    this.#next = this.#isChunked ? this.#chunkSize : this.#body;
    const follows = this.#listener.onHead({ minor, first, second, raw, fields, keepsAlive, wantsUpgrade });
    if (follows === 'upgrade') {
      this.stop();
      this.#listener.onUpgrade(this.#take(Infinity));
    } else if (this.#next && (follows === 'none' || length === 0)) this.#end([]);
    return true;
  }

  /** @type {(fields: Record<string, string[]>) => number | string} The length of the body, or the code of an error. */
  #lengthOf({ 'content-length': lengths, 'transfer-encoding': codings }) {
    if (lengths && (codings || lengths.length > 1)) return 'HPE_UNEXPECTED_CONTENT_LENGTH';
    if (lengths) return /^\d{1,15}$/.test(lengths[0]) ? Number(lengths[0]) : 'HPE_INVALID_CONTENT_LENGTH';
    if (codings && itemsOf(codings).indexOf('chunked') === itemsOf(codings).length - 1) return CHUNKED;
    if (!this.#isRequest) return Infinity;
    return codings ? 'HPE_INVALID_TRANSFER_ENCODING' : 0;
  }

  #body() {
    const chunk = this.#take(this.#left);
    this.#left -= chunk.length;
    this.#listener.onBody(chunk);
    if (this.#left > 0 || !this.#next) return true;
    if (this.#isChunked) this.#next = this.#chunkEnd;
    else this.#end([]);
    return true;
  }

  #chunkSize() {
    if (!/[\da-f]/i.test(String.fromCharCode(this.#unread[0]))) return this.#refuse('HPE_INVALID_CHUNK_SIZE');
    const end = this.#unread.subarray(0, this.#limit).indexOf('\r\n');
    if (end < 0) return this.#waitForMore();
    const [, digits] = /^0*([\da-f]{1,13})(;[\t -~]*)?$/i.exec(this.#unread.toString('latin1', 0, end)) ?? [];
    if (!digits) return this.#refuse('HPE_INVALID_CHUNK_SIZE');
    this.#left = parseInt(digits, 16);
    // The trailers keep this line's end, so that they look like the rest of a head.
    this.#take(this.#left > 0 ? end + 2 : end);
    this.#next = this.#left > 0 ? this.#body : this.#trailers;
    return true;
  }

  #chunkEnd() {
    if (this.#unread.length < 2) return false;
    if (this.#take(2).toString('latin1') !== '\r\n') return this.#refuse('HPE_STRICT');
    this.#next = this.#chunkSize;
    return true;
  }

  #trailers() {
    const end = this.#unread.subarray(0, this.#limit).indexOf('\r\n\r\n');
    if (end < 0) return this.#waitForMore();
    const asHead = Buffer.concat([Buffer.from('HTTP/1.1 200 OK'), this.#take(end + 4)]);
    const parsed = native.parseHead(asHead, false);
    if (!Array.isArray(parsed) || parsed[0] < asHead.length) return this.#refuse('HPE_INVALID_HEADER_TOKEN');
    if (this.#lengthOf(distinct(parsed[4])) !== this.#lengthOf({})) return this.#refuse('HPE_INVALID_CONTENT_LENGTH');
    this.#end(parsed[4]);
    return true;
  }

  #end(trailers) {
    this.#next = this.#head;
    this.#listener.onEnd(trailers);
  }
}

/** @type {(options: { insecureHTTPParser?: boolean }) => void} */
function refuseLenience({ insecureHTTPParser }) {
  if (insecureHTTPParser) throw require('../internal/errors').notSupported("The option 'insecureHTTPParser'");
}

module.exports = { MAX_HEADER_SIZE, Parser, refuseLenience };
