// `node:util`. Each of the larger parts is loaded when a script first asks for it.

const check = require('./internal/check');
const { invalidArgType, notSupported } = require('./internal/errors');
const { format, formatWithOptions } = require('./util/format');

const LEFT_OUT = [
  'MIMEParams',
  'MIMEType',
  'convertProcessSignalToExitCode',
  'getSystemErrorMap',
  'parseEnv',
  'setTraceSigInt',
  'transferableAbortController',
  'transferableAbortSignal',
];

const LOADERS = {
  TextDecoder: () => require('./internal/text_coding').TextDecoder,
  TextEncoder: () => require('./internal/text_coding').TextEncoder,
  callbackify: () => require('./util/promisify').callbackify,
  debug: () => require('./util/diagnostics').debuglog,
  debuglog: () => require('./util/diagnostics').debuglog,
  deprecate: () => require('./util/diagnostics').deprecate,
  diff: () => require('./util/diff').diff,
  getSystemErrorMessage: () => require('./internal/system_error').getSystemErrorMessage,
  getSystemErrorName: () => require('./internal/system_error').getSystemErrorName,
  inspect: () => require('./util/inspect').inspect,
  parseArgs: () => require('./util/parse_args').parseArgs,
  promisify: () => require('./util/promisify').promisify,
  styleText: () => require('./util/style_text').styleText,
  types: () => require('./util/types'),
};

/** @type {(signal: any, resource: object) => Promise<unknown>} */
async function aborted(signal, resource) {
  if (signal === undefined) throw invalidArgType('signal', 'an instance of AbortSignal', signal);
  check.signal(signal, 'signal');
  if (Object(resource) !== resource) throw invalidArgType('resource', 'of type object', resource);
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
}

/** @type {(ctor: Function, superCtor: Function) => void} */
function inherits(ctor, superCtor) {
  if (ctor === undefined || ctor === null) throw invalidArgType('ctor', 'of type function', ctor);
  if (superCtor === undefined || superCtor === null) throw invalidArgType('superCtor', 'of type function', superCtor);
  if (superCtor.prototype === undefined) throw invalidArgType('superCtor.prototype', 'of type object', undefined);
  Object.defineProperty(ctor, 'super_', { value: superCtor, writable: true, configurable: true });
  Object.setPrototypeOf(ctor.prototype, superCtor.prototype);
}

/** @type {(first: unknown, second: unknown, skipPrototype?: boolean) => boolean} */
function isDeepStrictEqual(first, second, skipPrototype) {
  return require('./util/deep_equal').deepEqual(first, second, 'strict', skipPrototype);
}

/** @type {(text: string) => string} */
function stripVTControlCharacters(text) {
  return require('./util/terminal_text').stripSequences(check.string(text, 'str'));
}

/** @type {(count?: number) => object[]} */
function getCallSites(count = 10) {
  const ofScript = require('./internal/stack')
    .callSites()
    .filter((frame) => /^(\/|file:)/.test(frame.getFileName()));
  return ofScript.slice(0, typeof count === 'number' ? count : 10).map((frame) => ({
    functionName: frame.getFunctionName() ?? '',
    scriptName: frame.getFileName(),
    lineNumber: frame.getLineNumber(),
    columnNumber: frame.getColumnNumber(),
  }));
}

/** @type {(text: string) => string} */
const toUSVString = (text) => `${text}`.toWellFormed();

/** @type {Record<string, any>} */
const util = {
  _extend: (target, source) => Object.assign(target, typeof source === 'object' ? source : {}),
  aborted,
  format,
  formatWithOptions,
  getCallSites,
  inherits,
  isArray: Array.isArray,
  isDeepStrictEqual,
  stripVTControlCharacters,
  toUSVString,
};

for (const [name, load] of Object.entries(LOADERS)) {
  const settle = (value) => Object.defineProperty(util, name, { value, writable: true })[name];
  Object.defineProperty(util, name, { get: () => settle(load()), set: settle, enumerable: true, configurable: true });
}

for (const name of LEFT_OUT) {
  util[name] = function () {
    throw notSupported(`util.${name}`);
  };
}

module.exports = util;
