// The names of Node's modules, and which of them are here.

const { builtin } = require('../internal/registry');

const words = (text) => text.trim().split(/\s+/);

const PRESENT = words(`
  assert assert/strict async_hooks buffer child_process console constants crypto dgram diagnostics_channel dns dns/promises events fs
  fs/promises http https module net os path path/posix path/win32 perf_hooks process querystring readline
  readline/promises stream stream/consumers stream/promises stream/web string_decoder test timers timers/promises tty url util
  util/types worker_threads zlib`);

const LEFT_OUT = words(`
  cluster domain http2 inspector inspector/promises punycode repl sea sqlite test/reporters tls trace_events v8 vm wasi`);

/** @type {string[]} Without `node:`, some of the names are those of packages. */
const builtinModules = [...PRESENT, ...LEFT_OUT].map((name) => name.replace(/^(?=sea|sqlite|test)/, 'node:'));

const standIns = {};
/** @type {string[] | undefined} */
let allowed;

/** @type {(names: string[]) => void} */
const allowOnly = (names) => void (allowed = names.map((name) => name.replace(/^node:/, '')));

/** @type {(specifier: string) => boolean} */
const isBuiltin = (specifier) =>
  builtinModules.includes(specifier) || builtinModules.includes(String(specifier).replace(/^node:(?!node:)/, ''));

/**
 * The name of the built-in module that is meant, if one is.
 * @type {(specifier: string) => string | undefined}
 */
function builtinName(specifier) {
  if (isBuiltin(specifier)) return specifier.replace(/^node:/, '');
  if (!specifier.startsWith('node:')) return undefined;
  throw require('../internal/errors').coded(
    Error,
    'ERR_UNKNOWN_BUILTIN_MODULE',
    `No such built-in module: ${specifier}`,
  );
}

/** @type {(name: string) => any} */
function exportsOf(name) {
  if (allowed?.includes(name) === false)
    throw require('../internal/errors').coded(Error, 'ERR_ACCESS_DENIED', `This program does not offer 'node:${name}'`);
  if (!LEFT_OUT.includes(name)) return builtin(name);
  return (standIns[name] ??= require('./left_out').standInsFor(name));
}

/** @type {(specifier: string) => any} */
function getBuiltinModule(specifier) {
  require('../internal/check').string(specifier, 'id');
  return isBuiltin(specifier) ? exportsOf(builtinName(specifier)) : undefined;
}

module.exports = { allowOnly, builtinModules, builtinName, exportsOf, getBuiltinModule, isBuiltin };
