// Questions about a value that may be a stream, whether one of ours or an emitter that acts like one.

const { LIFE } = require('./lifecycle');

/** @typedef {(value: any) => boolean} Predicate */

const hasMethods = (value, ...names) => names.every((name) => typeof value?.[name] === 'function');

/** @type {Predicate} */
const isStream = (value) => hasMethods(value, 'on', 'write') || hasMethods(value, 'on', 'pipe');

/** @type {Predicate} */
const isIterable = (value) => hasMethods(value, Symbol.asyncIterator) || hasMethods(value, Symbol.iterator);

/** @type {Predicate} It inherits `pipe`, but has nothing to read. */
const isOutgoingMessage = (value) => hasMethods(value, 'setHeader', '_implicitHeader');

/** @type {Predicate} */
function hasReadSide(value) {
  if (!hasMethods(value, 'on', 'pipe') || isOutgoingMessage(value)) return false;
  return !value._writableState || Boolean(value._readableState?.isEnabled);
}

/** @type {Predicate} */
function hasWriteSide(value) {
  if (!hasMethods(value, 'on', 'write')) return false;
  return !value._readableState || value._writableState?.isEnabled !== false;
}

/**
 * These are never ended by a pipe. The descriptor is looked at first so as not to create them.
 * @type {Predicate}
 */
function isStandardOutput(stream) {
  return (stream.fd === 1 && stream === process.stdout) || (stream.fd === 2 && stream === process.stderr);
}

/** @type {(stream: any) => boolean | null} */
const isDestroyed = (stream) => (isStream(stream) ? Boolean(stream.destroyed || stream[LIFE]?.destroyed) : null);

/** @type {Predicate} */
const isErrored = (stream) => Boolean(stream?.[LIFE]?.errorEmitted);

/** @type {Predicate} */
const isDisturbed = (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted);

/**
 * Whether 'end' is out or, with `orDue`, only has to be emitted.
 * @type {(stream: any, orDue?: boolean) => boolean}
 */
function hasEnded(stream, orDue = false) {
  const side = stream._readableState;
  if (!side || !hasReadSide(stream) || side.life?.errored) return false;
  return side.endEmitted || (orDue && side.ended && side.length === 0);
}

/**
 * Whether 'finish' is out or, with `orDue`, all has been written.
 * @type {(stream: any, orDue?: boolean) => boolean}
 */
function hasFinished(stream, orDue = false) {
  if (!hasWriteSide(stream)) return false;
  if (stream.writableFinished === true) return true;
  const side = stream._writableState;
  return orDue && Boolean(side?.ended) && side.length === 0 && !side.life?.errored;
}

/** @type {(stream: any) => boolean | null} */
function isReadable(stream) {
  if (typeof stream?.readable !== 'boolean') return null;
  return !isDestroyed(stream) && hasReadSide(stream) && stream.readable && !hasEnded(stream);
}

/** @type {(stream: any) => boolean | null} */
function isWritable(stream) {
  if (typeof stream?.writable !== 'boolean') return null;
  return !isDestroyed(stream) && hasWriteSide(stream) && stream.writable && stream.writableEnded !== true;
}

module.exports = {
  hasEnded,
  hasFinished,
  hasReadSide,
  hasWriteSide,
  isDestroyed,
  isDisturbed,
  isErrored,
  isIterable,
  isReadable,
  isStandardOutput,
  isStream,
  isWritable,
};
