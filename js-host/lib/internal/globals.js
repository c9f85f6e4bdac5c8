// Installs Node's globals.

const { defineLazily } = require('./lazy');

require('./stack');
Object.assign(globalThis, { global: globalThis });
Object.defineProperty(globalThis, 'process', { value: require('../process'), writable: true, configurable: true });

const queueJob = globalThis.queueMicrotask;
globalThis.queueMicrotask = function queueMicrotask(callback) {
  if (typeof callback !== 'function') require('./check').func(callback, 'callback');
  queueJob(callback);
};

/** @type {(load: () => object, ...names: string[]) => Record<string, () => unknown>} */
const from = (load, ...names) => Object.fromEntries(names.map((name) => [name, () => load()[name]]));

defineLazily(globalThis, {
  ...from(() => require('../timers'), 'setTimeout', 'setInterval', 'setImmediate'),
  ...from(() => require('../timers'), 'clearTimeout', 'clearInterval', 'clearImmediate'),
  ...from(() => require('../perf_hooks'), 'performance'),
  ...from(() => require('./clone'), 'structuredClone'),
});

const hidden = {
  console: () => require('../console'),
  ...from(() => require('../buffer'), 'Buffer'),
  ...from(() => require('../url'), 'URL', 'URLSearchParams'),
  ...from(() => require('./text_coding'), 'TextEncoder', 'TextDecoder'),
  ...from(() => require('./abort'), 'AbortController', 'AbortSignal'),
  ...from(() => require('./event_target'), 'Event', 'CustomEvent', 'EventTarget'),
  ...from(() => require('../worker_threads/port'), 'MessageChannel', 'MessagePort', 'MessageEvent'),
};
defineLazily(globalThis, hidden, false);

const engineAtomics = Atomics;
defineLazily(globalThis, { Atomics: () => require('../worker_threads/atomics').withOurWaiting(engineAtomics) }, false);
