// `Atomics.wait`, `waitAsync` and `notify` on the host's own waiting, which `terminate` can end.

const native = require('../native');

/** As in Node, neither the waiting nor its time limit holds the loop. */
function waitAsync(cell, expected, millis) {
  if (millis === 0) return { async: false, value: native.waitAt(cell, expected, 0) };
  const timers = require('../timers');
  const { promise, resolve } = Promise.withResolvers();
  let timer;
  const waiter = native.watchCell(cell, expected, () => {
    timers.clearTimeout(timer);
    resolve('ok');
  });
  if (!waiter) return { async: false, value: 'not-equal' };
  const giveUp = () => native.unwatchCell(waiter) && resolve('timed-out');
  if (millis < 2 ** 31) timer = timers.setTimeout(giveUp, millis).unref();
  return { async: true, value: promise };
}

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

  /** @returns {[cell: Uint8Array, expected: Uint8Array, millis: number]} */
  function waitArguments(array, index, value, timeout) {
    const cell = cellAt(array, index);
    if (!(array.buffer instanceof SharedArrayBuffer))
      throw new TypeError('Only a shared typed array can be waited on.');
    const expected = array instanceof Int32Array ? Int32Array.of(value) : BigInt64Array.of(value);
    return [cell, new Uint8Array(expected.buffer), Number.isNaN(Number(timeout)) ? Infinity : Math.max(0, timeout)];
  }

  const replacements = {
    wait: (array, index, value, timeout) => native.waitAt(...waitArguments(array, index, value, timeout)),
    waitAsync: (array, index, value, timeout) => waitAsync(...waitArguments(array, index, value, timeout)),
    notify: (array, index, count = Infinity) => native.notifyAt(cellAt(array, index), Number(count)),
  };
  for (const [name, value] of Object.entries(replacements)) {
    Object.defineProperty(atomics, name, { value, writable: true, configurable: true });
  }
  return atomics;
}

module.exports = { withOurWaiting };
