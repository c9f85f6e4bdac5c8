// Operations on directories and on whole trees.

const check = require('../internal/check');
const { coded, notSupported } = require('../internal/errors');
const native = require('../native');
const { dirname, join, relative, resolve } = require('../path');
const arg = require('./arguments');
const { onPath, operations: paths, unlessMissing } = require('./paths');
const { Dirent } = require('./stats');

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Gives the first directory that it had to make. */
function* makeAll(path, mode) {
  try {
    yield onPath('mkdir', native.mkdir, path, mode);
    return resolve(path);
  } catch (error) {
    if (error.code === 'EEXIST' && (yield* unlessMissing(paths.stat(path)))?.isDirectory()) return undefined;
    if (error.code !== 'ENOENT' || dirname(path) === path) throw error;
    const first = yield* makeAll(dirname(path), mode);
    // If the parent was there all along, making it did not help.
    if (first === undefined && !(yield* unlessMissing(paths.stat(path))))
      yield onPath('mkdir', native.mkdir, path, mode);
    else yield* makeAll(path, mode);
    return first ?? resolve(path);
  }
}

/** @type {(path: any, options: Record<string, any>, syscall: string) => import('./steps').Steps} */
function* entriesOf(path, { encoding, recursive }, syscall) {
  const found = [];
  const directories = [path];
  for (const directory of directories) {
    for (const [name, type] of yield onPath(syscall, native.readdir, directory)) {
      const entry = new Dirent(arg.encoded(name, encoding), type, directory);
      found.push(entry);
      if (recursive && entry.isDirectory()) directories.push(join(String(directory), arg.encoded(name)));
    }
  }
  return found;
}

const refusal = (code, message, path) => coded(Error, code, message, { path: String(path) });

function* copyTree(from, to, options) {
  if (options.filter && !options.filter(from, to)) return;
  const source = yield* options.dereference ? paths.stat(from) : paths.lstat(from);
  const target = yield* unlessMissing(paths.lstat(to));
  if (source.isDirectory()) {
    if (!options.recursive)
      throw refusal('ERR_FS_EISDIR', `Recursive option not enabled, cannot copy a directory: ${from}`, from);
    if (target?.isFile())
      throw refusal('ERR_FS_CP_DIR_TO_NON_DIR', `Cannot overwrite non-directory ${to} with directory ${from}`, to);
    if (!target) yield onPath('mkdir', native.mkdir, to, 0o700);
    for (const { name } of yield* entriesOf(from, {}, 'scandir'))
      yield* copyTree(join(from, name), join(to, name), options);
    if (!target) yield* paths.chmod(to, source.mode);
    return;
  }
  if (target?.isDirectory())
    throw refusal('ERR_FS_CP_NON_DIR_TO_DIR', `Cannot overwrite directory ${to} with non-directory ${from}`, to);
  if (target && options.force === false) {
    if (options.errorOnExist) throw refusal('ERR_FS_CP_EEXIST', `Target already exists: ${to}`, to);
    return;
  }
  if (target && target.ino === source.ino && target.dev === source.dev) {
    throw refusal('ERR_FS_CP_EINVAL', `src and dest cannot be the same ${to}`, to);
  }
  if (target) yield* paths.unlink(to);
  if (source.isSymbolicLink()) {
    const link = yield* paths.readlink(from);
    yield* paths.symlink(options.verbatimSymlinks ? link : resolve(dirname(from), link), to);
    return;
  }
  yield* paths.copyFile(from, to, options.mode);
  if (options.preserveTimestamps) yield* paths.utimes(to, source.atime, source.mtime);
}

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
    const root = arg.path(path);
    const { Dir } = require('./dir');
    return new Dir(root, yield* entriesOf(root, arg.options(options), 'opendir'));
  },

  *rmdir(path, options = {}) {
    if (options?.recursive) return yield* operations.rm(path, options);
    return yield onPath('rmdir', native.rmdir, path);
  },

  *rm(path, options = {}) {
    const { force = false, recursive = false } = check.object(options, 'options');
    check.boolean(recursive, 'options.recursive');
    const stats = yield* check.boolean(force, 'options.force') ? unlessMissing(paths.lstat(path)) : paths.lstat(path);
    if (!stats) return;
    if (!stats.isDirectory()) yield* paths.unlink(path);
    else if (recursive) yield onPath('rm', native.removeTree, path);
    else throw refusal('ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${path}`, path);
  },

  *cp(src, dest, options = {}) {
    const [from, to] = [String(arg.path(src, 'src')), String(arg.path(dest, 'dest'))];
    const { filter } = check.object(options, 'options');
    const plainFilter = (...pair) => {
      const verdict = filter(...pair);
      if (verdict instanceof Promise) throw notSupported('A filter for fs.cp that returns a promise');
      return verdict;
    };
    yield* paths.lstat(from);
    if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`)) {
      throw refusal('ERR_FS_CP_EINVAL', `Cannot copy ${from} to a subdirectory of self ${to}`, to);
    }
    yield* makeAll(dirname(to), 0o777);
    yield* copyTree(from, to, { ...options, filter: filter && plainFilter });
  },
};

module.exports = operations;
