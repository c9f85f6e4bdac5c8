// `util.deprecate` and `util.debuglog`: messages for the developer, on standard error.

const check = require('../internal/check');
const { hasColors, write } = require('../internal/standard_output');
const { formatWithOptions } = require('./format');

const STDERR = 2;

const warnedCodes = new Set();

/** @type {(fn: Function, message: string, code?: string, options?: { modifyPrototype?: boolean }) => Function} */
function deprecate(fn, message, code, { modifyPrototype = true } = {}) {
  if (code !== undefined) check.string(code, 'code');
  let hasWarned = false;

  function deprecated(...args) {
    if (!hasWarned && !process.noDeprecation && !warnedCodes.has(code)) {
      hasWarned = true;
      if (code !== undefined) warnedCodes.add(code);
      process.emitWarning(message, 'DeprecationWarning', code);
    }
    return new.target ? Reflect.construct(fn, args, new.target) : fn.apply(this, args);
  }
  if (!modifyPrototype) return deprecated;
  if (fn.prototype) deprecated.prototype = fn.prototype;
  return Object.defineProperty(Object.setPrototypeOf(deprecated, fn), 'length', { value: fn.length });
}

/** @param {string} section */
function isDebugged(section) {
  const patterns = (process.env.NODE_DEBUG ?? '').split(',').filter(Boolean);
  const toRegExp = (pattern) => new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`, 'i');
  return patterns.some((pattern) => toRegExp(pattern).test(section));
}

/** @type {(section: string, onFirstUse?: (log: Function) => void) => ((...values: unknown[]) => void)} */
function debuglog(section, onFirstUse) {
  const enabled = isDebugged(section);
  const withFlag = (fn) => Object.defineProperty(fn, 'enabled', { get: () => enabled, enumerable: true });
  const log = withFlag((...values) => {
    if (!enabled) return;
    const options = { colors: hasColors(STDERR) };
    const prefix = formatWithOptions(options, section.toUpperCase(), process.pid);
    write(STDERR, `${prefix}: ${formatWithOptions(options, ...values)}\n`);
  });
  let isUsed = false;
  return withFlag((...values) => {
    const isFirstUse = !isUsed;
    isUsed = true;
    if (isFirstUse && typeof onFirstUse === 'function') onFirstUse(log);
    log(...values);
  });
}

module.exports = { debuglog, deprecate };
