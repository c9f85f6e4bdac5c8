// Operations on directories and on whole trees.

const check = require('../internal/check');
const { failureOf, summarizedError } = require('../internal/system_error');
const native = require('../native');
const { dirname, join, relative, resolve } = require('../path');
const arg = require('./arguments');
const { onPath, operations: paths, unlessMissing } = require('./paths');
const { Dirent } = require('./stats');

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const UINT32_MAX = 2 ** 32 - 1;

/** Whether a path leads to a directory, through links too. */
function* leadsToDirectory(path) {
  try {
    return (yield* paths.stat(path)).isDirectory();
  } catch {
    return false;
  }
}

/** Gives the path, unless the directory was there already. */
function* makeUnlessThere(path, mode) {
  try {
    yield onPath('mkdir', native.mkdir, path, mode);
    return path;
  } catch (error) {
    if (error.code === 'EEXIST' && (yield* leadsToDirectory(path))) return undefined;
    throw error;
  }
}

/**
 * Gives the first directory that it had to make.
 * @type {(path: string, mode: number) => import('./steps').Steps}
 */
function* makeAll(path, mode) {
  try {
    return yield* makeUnlessThere(path, mode);
  } catch (error) {
    if (error.code !== 'ENOENT' || dirname(path) === path || (yield* isBrokenLink(dirname(path)))) throw error;
    const first = yield* makeAll(dirname(path), mode);
    const last = yield* makeUnlessThere(path, mode);
    return first ?? last;
  }
}

function* isBrokenLink(path) {
  return (yield* unlessMissing(paths.lstat(path)))?.isSymbolicLink() && !(yield* leadsToDirectory(path));
}

/** @type {(path: any, options: Record<string, any>, syscall: string) => import('./steps').Steps} */
function* entriesOf(path, { encoding, recursive }, syscall) {
  const found = [];
  const directories = [path];
  for (const directory of directories) {
    for (const [name, type] of yield onPath(syscall, native.readdir, directory)) {
      const entry = new Dirent(arg.encoded(name, encoding), type, directory);
      found.push(entry);
      if (!recursive) continue;
      const inner = join(String(directory), arg.encoded(name));
      const mayFollow = syscall === 'scandir' && entry.isSymbolicLink();
      if (entry.isDirectory() || (mayFollow && (yield* leadsToDirectory(inner)))) directories.push(inner);
    }
  }
  return found;
}

/**
 * An operation's own objection, in the form of one of the system's.
 * @type {(code: string, summary: string, info: { code: string, message: string, path: string, syscall: string }) => Error}
 */
const objection = (code, summary, info) =>
  summarizedError(code, summary, { ...info, errno: failureOf(info.code).number });

/** @type {Record<string, import('./steps').Operation>} */
const operations = {
  *mkdir(path, options = {}) {
    const { recursive = false, mode = 0o777 } = typeof options === 'object' ? (options ?? {}) : { mode: options };
    const checked = arg.path(path);
    if (check.boolean(recursive, 'options.recursive')) return yield* makeAll(String(checked), arg.mode(mode));
    return yield onPath('mkdir', native.mkdir, checked, arg.mode(mode));
  },

  *mkdtemp(prefix, options = {}) {
    const [start, { encoding }] = [String(arg.path(prefix, 'prefix')), arg.options(options)];
    for (;;) {
      const path =
        start + Array.from({ length: 6 }, () => LETTERS[Math.floor(Math.random() * LETTERS.length)]).join('');
      try {
        yield onPath('mkdtemp', native.mkdir, path, 0o700);
        return arg.encoded(path, encoding);
      } catch (error) {
        if (error.code !== 'EEXIST') throw error;
      }
    }
  },

  *readdir(path, options = {}) {
    const [root, settings] = [arg.path(path), arg.options(options)];
    const entries = yield* entriesOf(root, settings, 'scandir');
    if (settings.withFileTypes) return entries;
    return entries.map(({ name, parentPath }) =>
      parentPath === root ? name : join(relative(String(root), parentPath), String(name)),
    );
  },

  *opendir(path, options = {}) {
    const [root, settings] = [arg.path(path), arg.options(options)];
    check.integer(settings.bufferSize ?? 1, 'options.bufferSize', 1, UINT32_MAX);
    const { Dir } = require('./dir');
    return new Dir(root, yield* entriesOf(root, settings, 'opendir'));
  },

  *rmdir(path, options = {}) {
    if (options?.recursive) return yield* operations.rm(path, options);
    return yield onPath('rmdir', native.rmdir, path);
  },

  *rm(path, options = {}) {
    const { force = false, recursive = false, maxRetries = 0, retryDelay = 0 } = check.object(options, 'options');
    check.integer(maxRetries, 'options.maxRetries', 0, UINT32_MAX);
    check.integer(retryDelay, 'options.retryDelay', 0, 2 ** 31 - 1);
    check.boolean(recursive, 'options.recursive');
    const stats = yield* check.boolean(force, 'options.force') ? unlessMissing(paths.lstat(path)) : paths.lstat(path);
    if (!stats) return;
    if (!stats.isDirectory()) yield* paths.unlink(path);
    else if (recursive) yield onPath('rm', native.removeTree, path);
    else {
      const info = { code: 'EISDIR', message: 'is a directory', path: String(arg.path(path)), syscall: 'rm' };
      throw objection('ERR_FS_EISDIR', 'Path is a directory', info);
    }
  },
};

/**
 * A temporary directory that can remove itself.
 * @param {any} prefix
 * @param {any} options
 * @param {Function} form That of its `remove`.
 * @param {symbol} disposal The other name of `remove`.
 * @returns {import('./steps').Steps}
 */
function* disposableDirectory(prefix, options, form, disposal) {
  const path = yield* operations.mkdtemp(prefix, options);
  const absolute = resolve(String(path));
  const remove = form(() => operations.rm(absolute, { recursive: true, force: true }));
  return { path, remove, [disposal]: remove };
}

module.exports = { disposableDirectory, makeAll, objection, operations };
