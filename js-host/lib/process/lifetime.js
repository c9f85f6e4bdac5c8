// How a script ends.

const native = require('../native');

/** @type {any} */
let emitter;
/** @type {number | undefined} */
let code;
let isExiting = false;
/** @type {(() => void) | undefined} */
let beforeExitEvent;

/** @type {() => number | undefined} */
const exitCode = () => code;

/** @type {(value: any) => void} */
function setExitCode(value) {
  if (value === undefined || value === null) {
    code = undefined;
    return;
  }
  const number = typeof value === 'string' && value !== '' && !Number.isNaN(+value) ? +value : value;
  code = (Number.isSafeInteger(number) ? number : require('../internal/check').integer(number, 'code')) | 0;
}

/**
 * Emits `exit`, unless that has begun already.
 * @type {(status?: number) => void}
 */
function announceExit(status = code) {
  if (isExiting) return;
  isExiting = true;
  code = status;
  emitter.emit('exit', code ?? 0);
}

/** @type {(status?: number | string | null) => never} */
function exit(...args) {
  if (args[0] !== undefined) setExitCode(args[0]);
  announceExit();
  return native.exit(code ?? 0);
}

/**
 * Calls `check` if the loop runs dry, just before the `exit` event.
 * @type {(check: () => void) => void}
 */
function atNaturalExit(check) {
  beforeExitEvent = check;
}

/**
 * Has `process` emit the events of its loop.
 * @type {(process: any) => void}
 */
function follow(process) {
  emitter = process;
  // Undocumented, but packages read it.
  Object.defineProperty(process, '_exiting', { get: () => isExiting, set: () => {}, configurable: true });
  native.onBeforeExit(() => process.emit('beforeExit', code ?? 0));
  native.onExit(() => {
    beforeExitEvent?.();
    announceExit();
  });
  // Apart, so that it also follows an exception that was handled.
  native.onExit(() => {
    do native.runJobs();
    while (native.judgeRejections());
    native.exit(code ?? 0);
  });
}

module.exports = { announceExit, atNaturalExit, exit, exitCode, follow, setExitCode };
