// The names of Node's modules, and which of them are here.

const { builtin } = require('../internal/registry');

const words = (text) => text.trim().split(/\s+/);

/** @type {string[]} */
const builtinModules = words(`
  assert assert/strict buffer child_process console crypto dgram events fs fs/promises module net os path path/posix
  perf_hooks process stream stream/consumers stream/promises string_decoder timers timers/promises url util util/types
  worker_threads`);

const LEFT_OUT = `
  async_hooks cluster constants diagnostics_channel dns dns/promises domain http http2 https inspector inspector/promises
  path/win32 punycode querystring readline readline/promises repl stream/web sys tls trace_events tty v8 vm wasi zlib`;

/** @type {(specifier: string) => boolean} */
const isBuiltin = (specifier) => builtinModules.includes(String(specifier).replace(/^node:/, ''));

/**
 * The name of the built-in module that is meant, if one is. Throws if it is one of Node's that this host lacks.
 * @type {(specifier: string) => string | undefined}
 */
function builtinName(specifier) {
  const name = specifier.replace(/^node:/, '');
  if (builtinModules.includes(name)) return name;
  const isNodes = words(LEFT_OUT).includes(name) || /^node:(sea|sqlite|test|test\/reporters)$/.test(specifier);
  if (!isNodes && name === specifier) return undefined;
  const { coded, notSupported } = require('../internal/errors');
  if (isNodes) throw notSupported(`The module 'node:${name}'`);
  throw coded(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
}

/** @type {(specifier: string) => any} */
function getBuiltinModule(specifier) {
  require('../internal/check').string(specifier, 'id');
  return isBuiltin(specifier) ? builtin(builtinName(specifier)) : undefined;
}

module.exports = { builtinModules, builtinName, getBuiltinModule, isBuiltin };
