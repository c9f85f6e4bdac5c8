// The `process` object.

const EventEmitter = require('./events');
const { defineLazily } = require('./internal/lazy');
const thread = require('./internal/thread');
const native = require('./native');
const { chdir, cwd } = require('./process/directory');
const lifetime = require('./process/lifetime');

const NODE_VERSION = '24.0.0';

const startedAt = native.now();
const [system, architecture] = native.platform();
const [pid] = native.processIds();

/** @type {(callback: (...args: any[]) => void, ...args: unknown[]) => void} */
function nextTick(callback, ...args) {
  if (typeof callback !== 'function') require('./internal/check').func(callback, 'callback');
  native.nextTick(args.length === 0 ? callback : () => callback(...args));
}

/** @type {any} */
const self = new (class process extends EventEmitter {})();

Object.assign(self, {
  pid,
  title: 'phaseloop-js',
  argv0: 'phaseloop-js',
  execArgv: [...thread.options],
  platform: system === 'macos' ? 'darwin' : system,
  arch: { x86_64: 'x64', aarch64: 'arm64', x86: 'ia32' }[architecture] ?? architecture,
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, phaseloop: native.version() },
  release: { name: 'phaseloop-js' },
  features: { inspector: false, ipv6: true, require_module: true, tls: false, typescript: false },
  allowedNodeEnvironmentFlags: new Set(['--no-warnings', '--unhandled-rejections']),
  chdir,
  cwd,
  exit: lifetime.exit,
  nextTick,
  getActiveResourcesInfo: () => native.activeResources(),
  uptime: () => (native.now() - startedAt) / 1e9,
});

Object.defineProperties(self, {
  [Symbol.toStringTag]: { value: 'process', writable: true, configurable: true },
  exitCode: { get: lifetime.exitCode, set: lifetime.setExitCode, enumerable: true },
  ppid: { get: () => native.processIds()[1], enumerable: true, configurable: true },
});

const facts = () => require('./process/facts');

defineLazily(self, {
  argv: () => [self.execPath, ...thread.args],
  env: () => require('./process/env'),
  execPath: () => native.executable(),
  stdin: () => require('./process/stdin'),
  stdout: () => require('./internal/standard_output').stream(1),
  stderr: () => require('./internal/standard_output').stream(2),
  emitWarning: () => require('./process/warnings').emitWarning,
  kill: () => require('./process/signals').kill,
  abort: () => () => self.kill(pid, 'SIGABRT'),
  getBuiltinModule: () => require('./module/builtins').getBuiltinModule,
  setUncaughtExceptionCaptureCallback: () => require('./process/exceptions').setCapture,
  hasUncaughtExceptionCaptureCallback: () => require('./process/exceptions').hasCapture,
  ...Object.fromEntries(
    ['cpuUsage', 'getegid', 'geteuid', 'getgid', 'getuid', 'hrtime', 'memoryUsage', 'umask'].map((name) => [
      name,
      () => facts()[name],
    ]),
  ),
});

self.on('warning', (warning) => require('./process/warnings').print(warning));

if (thread.isMainThread) {
  const isSignal = (name) => typeof name === 'string' && name.startsWith('SIG');
  self.on('removeListener', (name) => isSignal(name) && require('./process/signals').listenerRemoved(name));
  self.on('newListener', (name) => isSignal(name) && require('./process/signals').listenerAdded(name));
}

lifetime.follow(self);

module.exports = self;
