// Two duplexes, of which each reads what the other is given.

const { Duplex } = require('./duplex');

/** Makes `writer` write to `reader`. A write is complete once the reader wants more. */
function link(writer, reader) {
  let heldCallback;
  reader._read = () => {
    const callback = heldCallback;
    heldCallback = undefined;
    callback?.();
  };
  writer._write = (chunk, _encoding, callback) => {
    if (chunk.length === 0) {
      process.nextTick(callback);
      return;
    }
    reader.push(chunk);
    heldCallback = callback;
  };
  writer._final = (callback) => {
    reader.on('end', callback);
    reader.push(null);
  };
  writer._destroy = (error, callback) => {
    if (!reader.destroyed) process.nextTick(() => reader.destroyed || (error ? reader.destroy() : reader.push(null)));
    callback(error);
  };
}

/** @type {(options?: object) => [any, any]} */
function duplexPair(options) {
  const [first, second] = [new Duplex(options), new Duplex(options)];
  link(first, second);
  link(second, first);
  return [first, second];
}

module.exports = { duplexPair };
