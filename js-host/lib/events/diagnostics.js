// The errors and warnings of emitters and event targets.

const check = require('../internal/check');
const { coded, outOfRange } = require('../internal/errors');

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
  const { inspect } = require('../util/inspect');
  return coded(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${inspect(value)})`, { context: value });
}

/** @type {(source: any, type: string | symbol, count: number, limit: number) => void} */
function warnOfLeak(source, type, count, limit) {
  const name = source.constructor?.name;
  const [kind, shown, key, owner] =
    typeof source.addEventListener === 'function'
      ? ['EventTarget', name, 'target', 'events']
      : ['EventEmitter', `[${name}]`, 'emitter', 'emitter'];
  const message =
    `Possible ${kind} memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${shown}. MaxListeners is ${limit}. Use ${owner}.setMaxListeners() to increase limit`;
  const details = { name: 'MaxListenersExceededWarning', [key]: source, type, count };
  process.emitWarning(Object.assign(new Error(message), details));
}

module.exports = { checkLimit, unhandledError, warnOfLeak };
