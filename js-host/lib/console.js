// The global `console` and its class.

const { hasColors, write } = require('./internal/standard_output');
const { formatWithOptions } = require('./util/format');

const STDOUT = 1;
const STDERR = 2;

const METHODS = `log info debug warn error dir time timeEnd timeLog trace assert clear count countReset group groupEnd
  table dirxml groupCollapsed`.split(/\s+/);

/** Stands in for the options of the global console, which writes without making the standard streams. */
const GLOBAL = Symbol('global console');

/**
 * @typedef {object} Output
 * @property {(fd: number, text: string) => void} write
 * @property {(fd: number) => boolean} hasColors
 * @property {() => any} stdout
 * @property {object} [inspectOptions]
 * @property {number} groupIndentation
 */

/** @type {Output} */
const globalOutput = { write, hasColors, stdout: () => process.stdout, groupIndentation: 2 };

class Console {
  /** @type {Output} */
  #output;
  #indent = '';
  #counts = new Map();
  #startTimes = new Map();

  /**
   * @param {any} options Or the stream for standard output.
   * @param {any} [stderr]
   * @param {boolean} [ignoreErrors]
   */
  constructor(options, stderr, ignoreErrors) {
    this.#output =
      options === GLOBAL ? globalOutput : require('./console/streams').streamOutput(options, stderr, ignoreErrors);
    for (const name of METHODS) this[name] = Object.defineProperty(this[name].bind(this), 'name', { value: name });
  }

  /** @param {...unknown} values */
  log(...values) {
    this.#print(STDOUT, values);
  }

  /** @param {...unknown} values */
  info(...values) {
    this.#print(STDOUT, values);
  }

  /** @param {...unknown} values */
  debug(...values) {
    this.#print(STDOUT, values);
  }

  /** @param {...unknown} values */
  dirxml(...values) {
    this.#print(STDOUT, values);
  }

  /** @param {...unknown} values */
  warn(...values) {
    this.#print(STDERR, values);
  }

  /** @param {...unknown} values */
  error(...values) {
    this.#print(STDERR, values);
  }

  /** @type {(value: unknown, options?: object) => void} */
  dir(value, options) {
    const settings = { customInspect: false, ...this.#inspectOptions(STDOUT), ...options };
    this.#writeLine(STDOUT, require('./util/inspect').inspect(value, settings));
  }

  /** @param {...unknown} values */
  trace(...values) {
    const trace = { name: 'Trace', message: this.#format(STDERR, values), stack: '' };
    Error.captureStackTrace(trace, Console.prototype.trace);
    this.error(trace.stack);
  }

  /** @type {(condition?: unknown, ...values: unknown[]) => void} */
  assert(condition, ...values) {
    if (condition) return;
    if (typeof values[0] === 'string') this.warn(`Assertion failed: ${values[0]}`, ...values.slice(1));
    else this.warn('Assertion failed', ...values);
  }

  /** @type {(data: unknown, properties?: string[]) => void} */
  table(data, properties) {
    if (properties !== undefined) require('./internal/check').array(properties, 'properties');
    const isTabular = typeof data === 'object' && data !== null;
    this.log(isTabular ? require('./console/table').table(data, properties, this.#inspectOptions(STDOUT)) : data);
  }

  /** @param {...unknown} label */
  group(...label) {
    if (label.length > 0) this.log(...label);
    this.#indent += ' '.repeat(this.#output.groupIndentation);
  }

  /** @param {...unknown} label */
  groupCollapsed(...label) {
    this.group(...label);
  }

  groupEnd() {
    this.#indent = this.#indent.slice(this.#output.groupIndentation);
  }

  /** @param {string} [label] */
  count(label = 'default') {
    const count = (this.#counts.get(`${label}`) ?? 0) + 1;
    this.#counts.set(`${label}`, count);
    this.log(`${label}: ${count}`);
  }

  /** @param {string} [label] */
  countReset(label = 'default') {
    if (!this.#counts.delete(`${label}`)) process.emitWarning(`Count for '${label}' does not exist`);
  }

  /** @param {string} [label] */
  time(label = 'default') {
    if (this.#startTimes.has(`${label}`)) process.emitWarning(`Label '${label}' already exists for console.time()`);
    else this.#startTimes.set(`${label}`, performance.now());
  }

  /** @type {(label?: string, ...values: unknown[]) => void} */
  timeLog(label = 'default', ...values) {
    this.#logElapsed('timeLog', `${label}`, values);
  }

  /** @param {string} [label] */
  timeEnd(label = 'default') {
    this.#logElapsed('timeEnd', `${label}`, []);
    this.#startTimes.delete(`${label}`);
  }

  clear() {
    const stream = this.#output.stdout();
    if (stream.isTTY && process.env.TERM !== 'dumb') stream.write('\x1b[1;1H\x1b[0J');
  }

  #logElapsed(method, label, values) {
    const start = this.#startTimes.get(label);
    if (start === undefined) process.emitWarning(`No such label '${label}' for console.${method}()`);
    else this.log('%s: %s', label, require('./console/duration').formatDuration(performance.now() - start), ...values);
  }

  #inspectOptions(fd) {
    const { inspectOptions } = this.#output;
    return this.#output.hasColors(fd) ? { colors: true, ...inspectOptions } : { ...inspectOptions };
  }

  #format(fd, values) {
    const isLoneString = values.length === 1 && typeof values[0] === 'string';
    return isLoneString ? values[0] : formatWithOptions(this.#inspectOptions(fd), ...values);
  }

  #print(fd, values) {
    this.#writeLine(fd, this.#format(fd, values));
  }

  #writeLine(fd, text) {
    const indented = this.#indent ? this.#indent + text.replaceAll('\n', `\n${this.#indent}`) : text;
    this.#output.write(fd, `${indented}\n`);
  }
}

const console = new Console(GLOBAL);
Object.defineProperty(console, Symbol.toStringTag, { value: 'console', configurable: true });

// These three only speak to an attached inspector, and there never is one.
module.exports = Object.assign(console, { Console, profile() {}, profileEnd() {}, timeStamp() {} });
