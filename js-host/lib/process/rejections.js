// Promises that were rejected with no handler.

const { coded } = require('../internal/errors');
const thread = require('../internal/thread');
const native = require('../native');
const self = require('../process');
const { uncaught } = require('./exceptions');

const OPTION = '--unhandled-rejections=';
const mode = thread.options.findLast((option) => option.startsWith(OPTION))?.slice(OPTION.length) ?? 'throw';

/** @type {WeakMap<Promise<unknown>, number>} The number under which each was reported. */
const reported = new WeakMap();
let count = 0;

const hasStack = (reason) => Error.isError(reason) || (Object(reason) === reason && Object.hasOwn(reason, 'stack'));

/** The value of a property, unless finding it would run the script's code. */
function plainProperty(object, name) {
  for (; object && native.classOf(object) !== 'Proxy'; object = Object.getPrototypeOf(object)) {
    if (Object.hasOwn(object, name)) return Object.getOwnPropertyDescriptor(object, name).value;
  }
  return undefined;
}

/** As V8 shows a value when it must not run the script's code. */
function shown(reason) {
  if (Object(reason) !== reason) return String(reason);
  if (typeof reason === 'function') return Function.prototype.toString.call(reason);
  const [kind, toString] = [native.classOf(reason), plainProperty(reason, 'toString')];
  if (toString === Error.prototype.toString) return toString.call(reason);
  const name =
    kind === 'Proxy' ? 'Object' : toString === Object.prototype.toString && plainProperty(reason, 'constructor')?.name;
  return name ? `#<${name}>` : `[object ${kind}]`;
}

const CAUSES =
  'This error originated either by throwing inside of an async function without a catch block, or by rejecting a ' +
  'promise which was not handled with .catch().';

function raise(reason) {
  const wrap = () => {
    const error = coded(
      Error,
      'ERR_UNHANDLED_REJECTION',
      `${CAUSES} The promise rejected with the reason "${shown(reason)}".`,
    );
    return Object.assign(error, { name: 'UnhandledPromiseRejection' });
  };
  uncaught(hasStack(reason) ? reason : wrap(), 'unhandledRejection');
}

function warn(reason, number) {
  const name = 'UnhandledPromiseRejectionWarning';
  self.emitWarning(hasStack(reason) ? String(reason.stack) : shown(reason), name);
  self.emitWarning(`Unhandled promise rejection. ${CAUSES} (rejection id: ${number})`, name);
}

/** @param {Promise<unknown>} promise */
function report(promise) {
  const [, reason] = native.promiseState(promise);
  const number = ++count;
  native.forgetLateHandler(promise);
  reported.set(promise, number);
  if (mode === 'strict') raise(reason);
  const wasHeard = self.emit('unhandledRejection', reason, promise);
  if (mode === 'warn') warn(reason, number);
  else if (wasHeard || mode === 'none') return;
  else if (mode === 'throw') raise(reason);
  else warn(reason, number);
  if (mode === 'warn-with-error-code') self.exitCode = 1;
}

/** @type {(handledLate: Promise<unknown>[], unhandled: Promise<unknown>[]) => void} */
function judge(handledLate, unhandled) {
  for (const promise of handledLate) {
    if (!reported.has(promise) || self.emit('rejectionHandled', promise)) continue;
    const message = `Promise rejection was handled asynchronously (rejection id: ${reported.get(promise)})`;
    self.emitWarning(message, 'PromiseRejectionHandledWarning');
  }
  unhandled.forEach(report);
}

module.exports = { judge };
