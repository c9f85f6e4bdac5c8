// Gives `error.stack` V8's form: a heading that is made when it is first read, and then the script's own frames.

const engineStack = Object.getOwnPropertyDescriptor(Error.prototype, 'stack').get;
const OwnError = Error;
const { captureStackTrace } = Error;
const { toString } = Error.prototype;

/** What comes before a CommonJS file. It shares the first line, so that only that line's columns are off. */
const WRAPPER_HEAD = '(function (exports, require, module, __filename, __dirname) {';

/** @type {(frame: string) => string} */
function tidy(frame) {
  const unwrapped = (whole, place, column) =>
    column > WRAPPER_HEAD.length ? place + (column - WRAPPER_HEAD.length) : whole;
  return frame.replace(/<anonymous> \((.*)\)$/, '$1').replace(/([ (]\/.*:1:)(\d+)(?=\)?$)/, unwrapped);
}

/**
 * The script's frames in a trace of the engine's, each as "\n    at ...".
 * @type {(trace: unknown) => string}
 */
function framesOf(trace) {
  const lines = typeof trace === 'string' ? trace.split('\n') : [];
  const ofScript = lines.filter((line) => line.startsWith('    at ') && !/\((native\)$|phaseloop[:-])/.test(line));
  return ofScript.map((line) => `\n${tidy(line)}`).join('');
}

/** A script that has set `prepareStackTrace` gets what that made. */
const headed = (error, trace) => (Error.prepareStackTrace ? trace : toString.call(error) + framesOf(trace));

function setStack(error, value) {
  Reflect.defineProperty(error, 'stack', { value, writable: true, configurable: true });
  return value;
}

Object.defineProperty(Error.prototype, 'stack', {
  get() {
    return Error.isError(this) ? setStack(this, headed(this, engineStack.call(this))) : undefined;
  },
  set(value) {
    setStack(this, value);
  },
});

Error.captureStackTrace = function capture(target, above) {
  captureStackTrace(target, typeof above === 'function' ? above : capture);
  const { stack: trace } = /** @type {any} */ (target);
  const get = () => setStack(target, headed(target, trace));
  const set = (value) => void setStack(target, value);
  Object.defineProperty(target, 'stack', { get, set, configurable: true });
};

// The engine gives a DOMException a stack of its own, with no heading.
globalThis.DOMException = new Proxy(DOMException, {
  construct(Class, args, Subclass) {
    const error = Reflect.construct(Class, args, Subclass);
    setStack(error, headed(error, error.stack));
    return error;
  },
});
DOMException.prototype.constructor = DOMException;

/**
 * The frames that are running, innermost first, whatever the script has told `Error`.
 * @type {() => any[]}
 */
function callSites() {
  const { prepareStackTrace, stackTraceLimit } = OwnError;
  [OwnError.prepareStackTrace, OwnError.stackTraceLimit] = [(_, frames) => frames, 32];
  const frames = engineStack.call(new OwnError());
  [OwnError.prepareStackTrace, OwnError.stackTraceLimit] = [prepareStackTrace, stackTraceLimit];
  require('../native').takeTrace();
  return Array.isArray(frames) ? frames : [];
}

/** What V8's frames also answer. The engine keeps no receiver, as V8 does not in strict mode. */
const FRAME_FACTS = {
  getEvalOrigin: undefined,
  getMethodName: null,
  getThis: undefined,
  getTypeName: null,
  isAsync: false,
  isEval: false,
  isPromiseAll: false,
  isToplevel: true,
};

const framePrototype = Object.getPrototypeOf(callSites()[0]);
for (const [name, answer] of Object.entries(FRAME_FACTS)) framePrototype[name] = () => answer;
framePrototype.getScriptNameOrSourceURL = framePrototype.getFileName;
framePrototype.toString = function () {
  const place = `${this.getFileName()}:${this.getLineNumber()}:${this.getColumnNumber()}`;
  return this.getFunctionName() ? `${this.getFunctionName()} (${place})` : place;
};

module.exports = { WRAPPER_HEAD, callSites, framesOf };
