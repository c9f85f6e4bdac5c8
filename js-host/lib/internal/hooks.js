// What the Rust side calls.

const thread = require('./thread');

/** @type {(main: () => void) => () => void} */
function setUp(main) {
  require('./globals');
  if (require('../native').simulatedDate() !== undefined) require('./simulated');
  if (!require('../native').wantsSites() && !thread.options.includes('--explain')) return main;
  const sites = require('../diagnostics/sites');
  sites.followNatives();
  return () => sites.runMain(main);
}

/**
 * Sets up the main thread, and gives the function that runs its script.
 * @type {(main: import('../module/embedded').Main) => () => void}
 */
function prepareMain(main) {
  const [path, { options, command, source, modules, functions, finish }] = [require('../path'), main];
  const [script, ...args] = command;
  const file = path.isAbsolute(script)
    ? path.normalize(script)
    : path.join(require('../process/directory').cwd(), script);
  Object.assign(thread, { options, args: [file, ...args] });
  return setUp(() => {
    if (modules || functions.length > 0) require('../module/embedded').offer(main);
    if (finish) return require('../module/embedded').runForResult(file, main);
    if (process.env.NODE_CHANNEL_FD) require('../child_process/channel').joinParent();
    return require('../module/entry').runFile(file, source, main.isModule);
  });
}

/** @type {(settings: [unknown, object[]], parentPort: object) => () => void} */
function prepareWorker([plain, ports], parentPort) {
  const [threadId, options, args, env] = /** @type {any[]} */ (plain);
  Object.assign(thread, { isMainThread: false, threadId, options, args, env });
  return setUp(() => require('../worker_threads/inside').start(plain, ports, parentPort));
}

module.exports = {
  prepareMain,
  prepareWorker,
  /** @type {(error: unknown, trace?: string) => void} */
  uncaught: (error, trace) => require('../process/exceptions').uncaught(error, 'uncaughtException', trace),
  /** @type {(handledLate: Promise<unknown>[], unhandled: Promise<unknown>[]) => void} */
  judgeRejections: (handledLate, unhandled) => require('../process/rejections').judge(handledLate, unhandled),
  /** @type {(event: number, promise: Promise<unknown>) => void} */
  promiseEvent: (event, promise) => require('../async_hooks/frames').onPromiseEvent(event, promise),
  /** @type {() => boolean} */
  printStack: () => require('../diagnostics/frames').printStack(),
  /** @type {() => boolean} */
  blameCaller: () => require('../diagnostics/sites').blameCaller(),
  /** @type {(specifier: string, base: string, type?: string) => string} */
  resolveImport: (specifier, base, type) => require('../module/esm').resolveImport(specifier, base, type),
  /** @type {(name: string) => [string, object]} */
  loadImport: (name) => require('../module/esm').loadImport(name),
};
