// From the arguments of `new Worker` to what its thread is started with.

const check = require('../internal/check');
const { coded, invalidArgType, invalidArgValue, notSupported } = require('../internal/errors');
/** @type {{ threadId: number, env: any }} */
const thread = require('../internal/thread');
const native = require('../native');
const path = require('../path');

const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

const DEFAULT_LIMITS = {
  maxYoungGenerationSizeMb: 192,
  maxOldGenerationSizeMb: 4096,
  codeRangeSizeMb: 0,
  stackSizeMb: 4,
};

/** @type {(url: { pathname: string, search: string }) => string} */
function sourceIn({ pathname, search }) {
  const [, type, encoding, body] = /^([^,;]*)[^,]*?(;base64)?,(.*)$/s.exec(pathname + search) ?? [];
  if (!/^(text|application)\/javascript$/i.test(type)) throw notSupported(`A worker's script of type '${type}'`);
  const text = decodeURIComponent(body);
  return encoding ? require('../buffer').Buffer.from(text, 'base64').toString() : text;
}

/** @type {(filename: any, isSource?: boolean) => { file?: string, source?: string, isModule?: boolean }} */
function scriptOf(filename, isSource) {
  if (isSource && typeof filename === 'string') return { source: filename };
  if (isSource) throw invalidArgValue('options.eval', isSource, "must be false when 'filename' is not a string");
  if (filename?.protocol === 'data:') return { source: sourceIn(filename), isModule: true };
  if (filename?.href) return { file: require('../url').fileURLToPath(filename) };
  if (typeof filename !== 'string') throw invalidArgType('filename', 'of type string or an instance of URL', filename);
  if (/^\.{0,2}\//.test(filename)) return { file: path.resolve(filename) };
  const rule =
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw coded(TypeError, 'ERR_WORKER_PATH', `${rule} Received "${filename}"`);
}

/** Hands this thread's variables to the host, unless it has them, and gives their number there. */
function shareEnvironment() {
  if (typeof thread.env === 'number') return thread.env;
  const variables = Object.entries(require('../process/env'));
  for (const [name, value] of variables) native.setSharedVariable(thread.threadId, name, value);
  return (thread.env = thread.threadId);
}

/** @type {(env: any) => string[][] | number} */
function environmentOf(env) {
  if (env === SHARE_ENV) return shareEnvironment();
  return Object.entries(check.object(env ?? process.env, 'options.env')).map(([name, value]) => [name, `${value}`]);
}

/** @type {(given: any) => Record<string, number>} */
function limitsOf(given) {
  const chosen = Object.keys(DEFAULT_LIMITS).filter((name) => typeof given?.[name] === 'number');
  if (chosen.length > 0) process.emitWarning(notSupported("Enforcing a worker's resourceLimits"));
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(chosen.map((name) => [name, given[name]])) };
}

module.exports = { SHARE_ENV, environmentOf, limitsOf, scriptOf };
