// The buffer of a readable side: chunks go in as they are pushed, and come out in the sizes asked for.

const { Buffer } = require('../buffer');
const { Queue } = require('../internal/queue');
const { Side } = require('./side');

class ReadBuffer extends Side {
  chunks = new Queue();
  /** @type {any} */
  decoder = null;
  /** @type {string | null} */
  encoding = null;

  /** @type {(chunk: any, atFront?: boolean) => void} */
  store(chunk, atFront = false) {
    this.length += this.sizeOf(chunk);
    if (atFront) this.chunks.unshift(chunk);
    else this.chunks.push(chunk);
  }

  /**
   * Removes one object, or `size` bytes or characters.
   * @type {(size: number) => any}
   */
  take(size) {
    this.length -= size;
    if (this.objectMode || (!this.decoder && this.chunks.peek().length === size)) return this.chunks.shift();
    const parts = [];
    for (let missing = size; missing > 0; missing -= parts.at(-1).length) {
      const chunk = this.chunks.shift();
      if (chunk.length > missing) this.chunks.unshift(chunk.slice(missing));
      parts.push(chunk.length > missing ? chunk.slice(0, missing) : chunk);
    }
    if (this.decoder) return parts.join('');
    return parts.length === 1 ? parts[0] : Buffer.concat(parts, size);
  }

  /** @type {(encoding: string) => void} */
  setEncoding(encoding) {
    const { StringDecoder } = require('../string_decoder');
    this.decoder = new StringDecoder(encoding);
    this.encoding = this.decoder.encoding;
    const text = this.chunks
      .takeAll()
      .map((chunk) => this.decoder.write(chunk))
      .join('');
    this.length = 0;
    if (text !== '') this.store(text);
  }
}

module.exports = { ReadBuffer };
