// Uncaught exceptions.

const { coded, invalidArgType } = require('../internal/errors');
const thread = require('../internal/thread');
const native = require('../native');
const { announceExit, exitCode } = require('./lifetime');

const FATAL = 1;
const HANDLER_THREW = 7;

const self = require('../process');
/** @type {((error: unknown) => void) | null} */
let capture = null;
/** @type {((error: unknown) => void) | undefined} */
let embedder;

/** @type {(error: unknown, trace?: string) => void} */
function report(error, trace) {
  if (embedder) embedder(error);
  else if (thread.isMainThread) require('./report').printFatal(error, trace);
  else thread.parent.reportError(error);
}

/** @type {(error: unknown, origin: string) => boolean} */
function offerToHandlers(error, origin) {
  self.emit('uncaughtExceptionMonitor', error, origin);
  if (!capture) return self.emit('uncaughtException', error, origin);
  capture(error);
  return true;
}

/**
 * Returns only if the script has handled the error.
 * @param {unknown} error
 * @param {'uncaughtException' | 'unhandledRejection'} origin
 * @param {string} [trace] Where it was thrown.
 * @returns {void}
 */
function uncaught(error, origin, trace) {
  try {
    if (offerToHandlers(error, origin)) return native.callbackThrew();
  } catch (second) {
    report(second);
    native.exit(thread.isMainThread ? HANDLER_THREW : FATAL);
  }
  try {
    announceExit(FATAL);
  } catch {
    // The first error is the one to report.
  }
  report(error, trace);
  native.exit(exitCode() ?? FATAL);
}

/** @type {(callback: ((error: unknown) => void) | null) => void} */
function setCapture(callback) {
  if (callback !== null && typeof callback !== 'function')
    throw invalidArgType('fn', 'of type function or null', callback);
  if (callback && capture) {
    const message = '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active';
    throw coded(Error, 'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET', message);
  }
  capture = callback;
}

/** @type {() => boolean} */
const hasCapture = () => capture !== null;

/** @type {(listener: (error: unknown) => void) => void} An error that ends the script goes there, and is not printed. */
const reportTo = (listener) => void (embedder = listener);

module.exports = { hasCapture, reportTo, setCapture, uncaught };
