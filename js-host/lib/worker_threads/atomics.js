// `Atomics.wait` and `Atomics.notify` on the host's own waiting, which `terminate` can end.

const { absent } = require('../internal/errors');
const native = require('../native');

/** @type {(atomics: Atomics) => Atomics} */
function withOurWaiting(atomics) {
  const { load } = atomics;

  /** The bytes of one element. */
  function cellAt(array, index) {
    const isWaitable = array instanceof Int32Array || array instanceof BigInt64Array;
    if (!isWaitable)
      throw new TypeError(`${Object.prototype.toString.call(array)} is not an int32 or BigInt64 typed array.`);
    const place = Math.trunc(Number(index)) || 0;
    load(/** @type {any} */ (array), place);
    return new Uint8Array(array.buffer, array.byteOffset + place * array.BYTES_PER_ELEMENT, array.BYTES_PER_ELEMENT);
  }

  const replacements = {
    wait(array, index, value, timeout) {
      const cell = cellAt(array, index);
      if (!(array.buffer instanceof SharedArrayBuffer)) throw new TypeError('Atomics.wait needs a shared typed array.');
      const expected = array instanceof Int32Array ? Int32Array.of(value) : BigInt64Array.of(value);
      const millis = Number.isNaN(Number(timeout)) ? Infinity : Math.max(0, timeout);
      return native.waitAt(cell, new Uint8Array(expected.buffer), millis);
    },
    notify: (array, index, count = Infinity) => native.notifyAt(cellAt(array, index), Number(count)),
    ...absent('Atomics', ['waitAsync']),
  };
  for (const [name, value] of Object.entries(replacements)) {
    Object.defineProperty(atomics, name, { value, writable: true, configurable: true });
  }
  return atomics;
}

module.exports = { withOurWaiting };
