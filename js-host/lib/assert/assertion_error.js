// The error that a failed assertion throws.

const check = require('../internal/check');

const MOST_LINES = 10;
const MOST_CHARACTERS = 512;
const KEPT_CHARACTERS = 88;

/** @param {unknown} value */
function abbreviate(value) {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', MOST_LINES + 1);
  if (lines.length > MOST_LINES) return `${lines.slice(0, MOST_LINES).join('\n')}\n...`;
  return value.length > MOST_CHARACTERS ? `${value.slice(0, KEPT_CHARACTERS)}...` : value;
}

class AssertionError extends Error {
  /**
   * @param {object} options
   * @param {any} [options.message]
   * @param {any} [options.actual]
   * @param {any} [options.expected]
   * @param {string} [options.operator]
   * @param {Function} [options.stackStartFn] The stack starts with this function's caller.
   * @param {string} [options.diff] 'simple', or 'full' for values that are not cut short.
   */
  constructor(options) {
    const { message, actual, expected, operator, stackStartFn, diff = 'simple' } = check.object(options, 'options');
    super(require('./messages').describeFailure({ actual, expected, operator, diff }, message));
    this.generatedMessage = !message;
    // The stack's heading carries the code, and is fixed by the time that the stack has been read.
    const heading = 'AssertionError [ERR_ASSERTION]';
    Object.defineProperty(this, 'name', { value: heading, writable: true, configurable: true });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    void this.stack;
    this.name = 'AssertionError';
    this.code = 'ERR_ASSERTION';
    this.actual = actual;
    this.expected = expected;
    this.operator = operator;
    this.diff = diff;
  }

  /** @returns {string} */
  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /**
   * The message has shown the values already, so here they are only hinted at.
   * @type {(depth: number, options: object, inspect: Function) => string}
   */
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options, inspect) {
    const { actual, expected } = this;
    Object.assign(this, { actual: abbreviate(actual), expected: abbreviate(expected) });
    try {
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}

/**
 * What an assertion throws: the script's message itself if that is an error.
 * @param {ConstructorParameters<typeof AssertionError>[0]} options
 * @param {() => string} [generate] Makes the message if the script gave none.
 * @returns {Error}
 */
function failure(options, generate) {
  if (options.message instanceof Error) return options.message;
  if (!generate || (options.message !== undefined && options.message !== null)) return new AssertionError(options);
  return Object.assign(new AssertionError({ ...options, message: generate() }), { generatedMessage: true });
}

module.exports = { AssertionError, failure };
