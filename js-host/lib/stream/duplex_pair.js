// Two duplexes, of which each reads what the other is given.

const { Duplex } = require('./duplex');

class PairedDuplex extends Duplex {
  /** @type {PairedDuplex} */
  #peer;
  /** The callback of the peer's write, held until this side wants more. */
  #heldCallback;

  /** @type {(options?: object) => [any, any]} */
  static pair(options) {
    const Class = /** @type {any} */ (PairedDuplex);
    const [first, second] = [new Class(options), new Class(options)];
    first.#peer = second;
    second.#peer = first;
    return [first, second];
  }

  _read() {
    const callback = this.#heldCallback;
    this.#heldCallback = undefined;
    callback?.();
  }

  _write(chunk, _encoding, callback) {
    if (chunk.length === 0) {
      process.nextTick(callback);
      return;
    }
    this.#peer.push(chunk);
    this.#peer.#heldCallback = callback;
  }

  _final(callback) {
    this.#peer.on('end', callback);
    this.#peer.push(null);
  }
}

module.exports = { duplexPair: PairedDuplex.pair };
