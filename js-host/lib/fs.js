// Files, with callbacks and blocking.

const check = require('./internal/check');
const { absent } = require('./internal/errors');
const { defineLazily } = require('./internal/lazy');
const constants = require('./fs/constants').constants;
const descriptors = require('./fs/descriptors');
const { disposableDirectory } = require('./fs/directories');
const paths = require('./fs/paths');
const { Dirent, Stats } = require('./fs/stats');
const { blockingForm, callbackForm, formsOf, promiseForm, runBlocking } = require('./fs/steps');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');

/** @type {Record<string, import('./fs/steps').Operation>} */
const operations = {
  ...paths.operations,
  realpath: paths.realpathByParts,
  ...descriptors.operations,
  ...require('./fs/copy'),
  ...require('./fs/directories').operations,
  ...require('./fs/whole_files'),
};

/** @type {Record<string, any>} */
const fs = {
  ...formsOf(operations, callbackForm),
  ...formsOf(operations, blockingForm, 'Sync'),
  ...absent('fs', ['glob', 'globSync', 'lutimes', 'lutimesSync', 'openAsBlob', 'statfs', 'statfsSync']),
  ...absent('fs', ['Utf8Stream']),
  Dirent,
  Stats,
  constants,

  /** @type {(fd: number, callback?: Function) => void} */
  close(fd, callback = rethrow) {
    callbackForm(operations.close)(fd, callback);
  },

  /** @type {(path: any, callback: (exists: boolean) => void) => void} */
  exists(path, callback) {
    check.func(callback, 'cb');
    try {
      fs.access(path, (error) => callback(!error));
    } catch {
      callback(false);
    }
  },

  /** @type {(path: any) => boolean} */
  existsSync(path) {
    try {
      runBlocking(operations.access(path));
      return true;
    } catch {
      return false;
    }
  },

  /** @type {(prefix: any, options?: any) => Disposable & { path: string, remove(): void }} */
  mkdtempDisposableSync: (prefix, options) =>
    runBlocking(disposableDirectory(prefix, options, blockingForm, Symbol.dispose)),

  /** @type {(path: any, options?: any) => any} */
  createReadStream: (path, options) => new fs.ReadStream(path, options),
  /** @type {(path: any, options?: any) => any} */
  createWriteStream: (path, options) => new fs.WriteStream(path, options),
};

/** @param {Error | null} error */
function rethrow(error) {
  if (error) throw error;
}

/** The callback of a read or a write gets a count and the buffer, after a failure too. */
function transferForm(operation) {
  const start = callbackForm(operation, Object.values);
  const completing =
    (callback, given) =>
    (error, count = 0, buffer = given) =>
      callback(error, count, buffer);
  return (...args) => start(...args.map((arg) => (typeof arg === 'function' ? completing(arg, args[1]) : arg)));
}

for (const [name, operation] of Object.entries(descriptors.transfers)) {
  fs[name] = Object.assign(transferForm(operation), { [PROMISIFIED]: promiseForm(operation) });
  fs[`${name}Sync`] = (...args) => Object.values(runBlocking(operation(...args)))[0];
}
fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
fs.realpath.native = callbackForm(paths.operations.realpath);
fs.realpathSync.native = blockingForm(paths.operations.realpath);

defineLazily(fs, {
  promises: () => require('./fs/promises'),
  watch: () => require('./fs/watch').watch,
  watchFile: () => require('./fs/watch').watchFile,
  unwatchFile: () => require('./fs/watch').unwatchFile,
  Dir: () => require('./fs/dir').Dir,
  ReadStream: () => require('./fs/streams').ReadStream,
  WriteStream: () => require('./fs/streams').WriteStream,
});

module.exports = fs;
