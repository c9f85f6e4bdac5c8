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
const shown = (reason) => (typeof reason === 'string' ? reason : require('../util/inspect').inspect(reason));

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
