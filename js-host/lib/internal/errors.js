// The errors that more than one module throws, with Node's codes and wording.

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('../util/inspect').inspect(value, options);

/**
 * An error with one of Node's codes.
 * @param {new (message: string) => Error} Kind
 * @param {string} code
 * @param {string} message
 * @param {object} [details] Further properties.
 * @returns {Error & Record<string, any>}
 */
function coded(Kind, code, message, details) {
  const error = Object.assign(new Kind(message), { code }, details);
  const toString = function () {
    return `${this.name} [${code}]: ${this.message}`;
  };
  return Object.defineProperty(error, 'toString', { value: toString, writable: true, configurable: true });
}

/** @param {string} name */
function subject(name) {
  if (name.endsWith(' argument')) return name;
  return `"${name}" ${name.includes('.') ? 'property' : 'argument'}`;
}

/** @param {any} value */
function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const shown = typeof value === 'string' && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${inspect(shown)})`;
}

/**
 * @param {string} name
 * @param {string} expected As in "of type string" or "an instance of Buffer".
 * @param {unknown} value
 * @returns {Error}
 */
function invalidArgType(name, expected, value) {
  const message = `The ${subject(name)} must be ${expected}. Received ${received(value)}`;
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', message);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} [reason]
 * @returns {Error}
 */
function invalidArgValue(name, value, reason = 'is invalid') {
  const kind = name.includes('.') ? 'property' : 'argument';
  const shown = inspect(value).replace(/^(.{128}).+$/s, '$1...');
  return coded(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${kind} '${name}' ${reason}. Received ${shown}`);
}

/**
 * @param {string} name
 * @param {string} range As in ">= 0" or "an integer".
 * @param {unknown} value
 * @returns {Error}
 */
function outOfRange(name, range, value) {
  const isHuge = (Number.isInteger(value) || typeof value === 'bigint') && Math.abs(Number(value)) > 2 ** 32;
  const shown = isHuge ? inspect(value).replace(/\B(?=(\d{3})+n?$)/g, '_') : inspect(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return coded(RangeError, 'ERR_OUT_OF_RANGE', message);
}

/**
 * @param {...string} names
 * @returns {Error}
 */
function missingArgs(...names) {
  const list = names.map((name) => `"${name}"`).join(' and ');
  return coded(TypeError, 'ERR_MISSING_ARGS', `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`);
}

/**
 * For a part of Node that this host leaves out.
 * @param {string} what
 * @returns {Error}
 */
function notSupported(what) {
  return coded(Error, 'ERR_NOT_SUPPORTED', `${what} is not supported by phaseloop-js`);
}

/** What an aborted operation fails with. Its `cause` is the signal's reason. */
class AbortError extends Error {
  /** @param {{ reason?: unknown }} [signal] */
  constructor(signal) {
    super('The operation was aborted', signal && { cause: signal.reason });
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

/**
 * Functions for a module to export in place of those that it lacks.
 * @param {string} owner
 * @param {string[]} names
 * @returns {Record<string, () => never>}
 */
function absent(owner, names) {
  const refusal = (name) =>
    function () {
      throw notSupported(`${owner}.${name}`);
    };
  return Object.fromEntries(names.map((name) => [name, refusal(name)]));
}

module.exports = {
  AbortError,
  absent,
  coded,
  invalidArgType,
  invalidArgValue,
  missingArgs,
  notSupported,
  outOfRange,
  received,
};
