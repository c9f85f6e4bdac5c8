// Installs Node's globals.

const native = require('../native');
const { defineLazily } = require('./lazy');

require('./stack');
Object.assign(globalThis, { global: globalThis });
Object.defineProperty(globalThis, 'process', { value: require('../process'), writable: true, configurable: true });

const queueJob = globalThis.queueMicrotask;
globalThis.queueMicrotask = function queueMicrotask(callback) {
  if (typeof callback !== 'function') require('./check').func(callback, 'callback');
  const frame = native.frame();
  queueJob(frame ? () => require('../async_hooks/frames').runIn(frame, callback) : callback);
};

/** @type {(load: () => object, ...names: string[]) => Record<string, () => unknown>} */
const from = (load, ...names) => Object.fromEntries(names.map((name) => [name, () => load()[name]]));

defineLazily(globalThis, {
  ...from(() => require('../timers'), 'setTimeout', 'setInterval', 'setImmediate'),
  ...from(() => require('../timers'), 'clearTimeout', 'clearInterval', 'clearImmediate'),
  ...from(() => require('../perf_hooks'), 'performance'),
  ...from(() => require('./clone'), 'structuredClone'),
  ...from(() => require('../fetch'), 'fetch'),
  crypto: () => require('../crypto').webcrypto,
});

const hidden = {
  console: () => require('../console'),
  ...from(() => require('../buffer'), 'Buffer'),
  ...from(() => require('../url'), 'URL', 'URLSearchParams'),
  ...from(() => require('./text_coding'), 'TextEncoder', 'TextDecoder'),
  ...from(() => require('../fetch'), 'Headers', 'Request', 'Response'),
  ...from(() => require('../stream/web'), 'ReadableStream'),
  ...from(() => require('./abort'), 'AbortController', 'AbortSignal'),
  ...from(() => require('./event_target'), 'Event', 'CustomEvent', 'EventTarget'),
  ...from(() => require('../worker_threads/port'), 'MessageChannel', 'MessagePort', 'MessageEvent'),
};
// Packages test values against these with `instanceof`.
for (const name of ['Blob', 'File', 'FormData', 'TransformStream', 'WritableStream']) {
  hidden[name] = () => require('./errors').absent('globalThis', [name])[name];
}
defineLazily(globalThis, hidden, false);

// The engine's own forms of these ignore the locale.
/** @type {any} */ (String.prototype).localeCompare = function localeCompare(...args) {
  return require('./locale').localeCompare(this, args[0], args[1], args[2]);
};
Number.prototype.toLocaleString = function toLocaleString(...args) {
  return require('./locale').toLocaleString(this, args[0], args[1]);
};
for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
  Date.prototype[name] = () => {
    throw require('./errors').notSupported(`A date's ${name}`);
  };
}

const engineAtomics = Atomics;
defineLazily(globalThis, { Atomics: () => require('../worker_threads/atomics').withOurWaiting(engineAtomics) }, false);
