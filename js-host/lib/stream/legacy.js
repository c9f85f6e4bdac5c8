// Old-style streams, which are emitters of 'data' and 'end' with no buffer.

const { destroy } = require('./finished');
const { LIFE } = require('./lifecycle');
const { Readable } = require('./readable');
const { isStandardOutput } = require('./status');

/** @type {(source: any, destination: any, options?: { end?: boolean }) => any} */
function pipe(source, destination, options) {
  const ends = options?.end !== false && !isStandardOutput(destination);

  function onData(chunk) {
    if (destination.writable && destination.write(chunk) === false) source.pause?.();
  }

  function onError(error) {
    detach();
    if (this.listenerCount('error') === 0) this.emit('error', error);
  }

  const closeWith = (method) => () => {
    detach();
    if (ends) destination[method]?.();
  };

  const links = [
    [source, 'on', 'data', onData],
    [source, 'on', 'end', closeWith('end')],
    [source, 'on', 'close', closeWith('destroy')],
    [source, 'prependListener', 'error', onError],
    [destination, 'on', 'drain', () => source.readable && source.resume?.()],
    [destination, 'on', 'close', detach],
    [destination, 'prependListener', 'error', onError],
  ];

  function detach() {
    for (const [emitter, , name, listener] of links) emitter.removeListener(name, listener);
  }

  for (const [emitter, add, name, listener] of links) emitter[add](name, listener);
  destination.emit('pipe', source);
  return destination;
}

/**
 * Feeds `readable` from `source`, and lends it the methods of `source` that it lacks.
 * @type {(readable: any, source: any) => any}
 */
function wrap(readable, source) {
  let isPaused = false;
  source.on('data', (chunk) => {
    if (readable.push(chunk) || !source.pause) return;
    isPaused = true;
    source.pause();
  });
  source.on('end', () => readable.push(null));
  source.on('error', (error) => readable[LIFE].fail(error));
  source.on('close', () => readable.destroy());
  source.on('destroy', () => readable.destroy());
  readable._read = () => {
    if (!isPaused || !source.resume) return;
    isPaused = false;
    source.resume();
  };
  for (const [name, member] of Object.entries(source)) {
    if (readable[name] === undefined && typeof member === 'function') readable[name] = member.bind(source);
  }
  return readable;
}

/** @type {(source: any, options?: object) => any} */
function wrapInNew(source, options) {
  const readable = new Readable({
    objectMode: source.readableObjectMode ?? source.objectMode ?? true,
    ...options,
    destroy(error, callback) {
      destroy(source, error);
      callback(error);
    },
  });
  return wrap(readable, source);
}

module.exports = { pipe, wrap, wrapInNew };
