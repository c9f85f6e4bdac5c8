// The `stream` module.

const { Stream } = require('./stream/base');
const { Duplex } = require('./stream/duplex');
const { Readable } = require('./stream/readable');
const { getDefaultHighWaterMark, setDefaultHighWaterMark } = require('./stream/side');
const { Writable } = require('./stream/writable');

Object.assign(Stream, { Duplex, Readable, Stream, Writable, getDefaultHighWaterMark, setDefaultHighWaterMark });

/** Exports what `load` gives under `name`, once it is asked for. */
function exportLazily(name, load) {
  const set = (value) => Object.defineProperty(Stream, name, { value, writable: true });
  Object.defineProperty(Stream, name, { enumerable: true, configurable: true, get: () => set(load())[name], set });
}

/** Lets `util.promisify` give the function of the same name in `stream/promises`. */
function withPromiseForm(callbackForm) {
  const get = () => Stream.promises[callbackForm.name];
  return Object.defineProperty(callbackForm, Symbol.for('nodejs.util.promisify.custom'), { enumerable: true, get });
}

for (const name of ['isDestroyed', 'isDisturbed', 'isErrored', 'isReadable', 'isWritable']) {
  exportLazily(name, () => require('./stream/status')[name]);
}
for (const name of ['PassThrough', 'Transform']) exportLazily(name, () => require('./stream/transform')[name]);
for (const name of ['addAbortSignal', 'destroy']) exportLazily(name, () => require('./stream/finished')[name]);
exportLazily('compose', () => require('./stream/compose').compose);
exportLazily('duplexPair', () => require('./stream/duplex_pair').duplexPair);
exportLazily('finished', () => withPromiseForm(require('./stream/finished').finished));
exportLazily('pipeline', () => withPromiseForm(require('./stream/pipeline').pipeline));
exportLazily('promises', () => require('./stream/promises'));

module.exports = Stream;
