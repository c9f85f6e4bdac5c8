// Files, with callbacks and blocking.

const check = require('./internal/check');
const { absent } = require('./internal/errors');
const { defineLazily } = require('./internal/lazy');
const constants = require('./fs/constants').constants;
const descriptors = require('./fs/descriptors');
const paths = require('./fs/paths');
const { Dirent, Stats } = require('./fs/stats');
const { blockingForm, callbackForm, formsOf, promiseForm, runBlocking } = require('./fs/steps');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');

const operations = {
  ...paths.operations,
  ...descriptors.operations,
  ...require('./fs/directories'),
  ...require('./fs/whole_files'),
};

/** @type {Record<string, any>} */
const fs = {
  ...formsOf(operations, callbackForm),
  ...formsOf(operations, blockingForm, 'Sync'),
  ...absent('fs', ['glob', 'globSync', 'lutimes', 'lutimesSync', 'openAsBlob', 'statfs', 'statfsSync']),
  ...absent('fs', ['unwatchFile', 'watch', 'watchFile']),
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

  /** @type {(path: any, options?: any) => any} */
  createReadStream: (path, options) => new fs.ReadStream(path, options),
  /** @type {(path: any, options?: any) => any} */
  createWriteStream: (path, options) => new fs.WriteStream(path, options),
};

/** @param {Error | null} error */
function rethrow(error) {
  if (error) throw error;
}

for (const [name, operation] of Object.entries(descriptors.transfers)) {
  fs[name] = Object.assign(callbackForm(operation, Object.values), { [PROMISIFIED]: promiseForm(operation) });
  fs[`${name}Sync`] = (...args) => Object.values(runBlocking(operation(...args)))[0];
}
fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const realpath of [fs.realpath, fs.realpathSync]) realpath.native = realpath;

defineLazily(fs, {
  promises: () => require('./fs/promises'),
  Dir: () => require('./fs/dir').Dir,
  ReadStream: () => require('./fs/streams').ReadStream,
  WriteStream: () => require('./fs/streams').WriteStream,
});

module.exports = fs;
