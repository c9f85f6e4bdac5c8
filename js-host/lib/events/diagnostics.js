// The errors and warnings of emitters and event targets.

const check = require('../internal/check');
const { coded, outOfRange } = require('../internal/errors');

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('../util/inspect').inspect(value, options);

/** @type {(limit: any, name: string) => number} */
function checkLimit(limit, name) {
  if (!(check.number(limit, name) >= 0)) throw outOfRange(name, '>= 0', limit);
  return limit;
}

/**
 * What to throw for an 'error' event that nobody listens to.
 * @type {(value: unknown) => Error}
 */
function unhandledError(value) {
  if (value instanceof Error) return value;
  return coded(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${inspect(value)})`, { context: value });
}

/** @type {(source: any, type: string | symbol, count: number, limit: number) => void} */
function warnOfLeak(source, type, count, limit) {
  const [kind, key, owner] = typeof source.addEventListener === 'function'
    ? ['EventTarget', 'target', 'events']
    : ['EventEmitter', 'emitter', 'emitter'];
  const message = `Possible ${kind} memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${inspect(source, { depth: -1 })}. MaxListeners is ${limit}. Use ${owner}.setMaxListeners() to increase limit`;
  const details = { name: 'MaxListenersExceededWarning', [key]: source, type, count };
  process.emitWarning(Object.assign(new Error(message), details));
}

module.exports = { checkLimit, unhandledError, warnOfLeak };
