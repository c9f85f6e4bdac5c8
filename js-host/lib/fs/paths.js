// Operations that are one call on a path.

const check = require('../internal/check');
const { failureOf, fileError } = require('../internal/system_error');
const native = require('../native');
const { resolve } = require('../path');
const arg = require('./arguments');
const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE } = require('./constants').constants;
const { Stats } = require('./stats');
const { step } = require('./steps');

/** @type {(syscall: string, call: Function, path: unknown, ...args: unknown[]) => import('./steps').Step} */
function onPath(syscall, call, path, ...args) {
  const checked = arg.path(path);
  return step([syscall, checked], call, checked, ...args);
}

/** @type {(syscall: string, call: Function, from: unknown, to: unknown) => import('./steps').Step} */
const between = (syscall, call, from, to) => step([syscall, from, to], call, from, to);

/**
 * The result of some steps, or undefined if their path leads nowhere.
 * @type {(steps: import('./steps').Steps) => import('./steps').Steps}
 */
function* unlessMissing(steps) {
  try {
    return yield* steps;
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
    throw error;
  }
}

function* describe(syscall, path, options) {
  const steps = (function* () {
    return new Stats(yield onPath(syscall, native[syscall], path), options?.bigint);
  })();
  return yield* options?.throwIfNoEntry === false ? unlessMissing(steps) : steps;
}

/** @type {Record<string, import('./steps').Operation>} */
const operations = {
  stat: (path, options = {}) => describe('stat', path, options),

  lstat: (path, options = {}) => describe('lstat', path, options),

  *access(path, mode = 0) {
    yield onPath('access', native.access, path, check.integer(mode ?? 0, 'mode', 0, 7));
  },

  *chmod(path, mode) {
    yield onPath('chmod', native.chmod, arg.path(path), arg.mode(mode));
  },

  *chown(path, uid, gid) {
    yield onPath('chown', native.chown, arg.path(path), arg.owner(uid, 'uid'), arg.owner(gid, 'gid'));
  },

  *lchown(path, uid, gid) {
    yield onPath('lchown', native.lchown, arg.path(path), arg.owner(uid, 'uid'), arg.owner(gid, 'gid'));
  },

  *utimes(path, atime, mtime) {
    yield onPath('utime', native.utimes, arg.path(path), arg.time(atime, 'time'), arg.time(mtime, 'time'));
  },

  *unlink(path) {
    yield onPath('unlink', native.unlink, path);
  },

  *readlink(path, options = {}) {
    const { encoding } = arg.options(options);
    return arg.encoded(yield onPath('readlink', native.readlink, path), encoding);
  },

  *realpath(path, options = {}) {
    const { encoding } = arg.options(options);
    return arg.encoded(yield onPath('realpath', native.realpath, path), encoding);
  },

  *rename(oldPath, newPath) {
    yield between('rename', native.rename, arg.path(oldPath, 'oldPath'), arg.path(newPath, 'newPath'));
  },

  *link(existingPath, newPath) {
    yield between('link', native.link, arg.path(existingPath, 'existingPath'), arg.path(newPath, 'newPath'));
  },

  *symlink(target, path, type = undefined) {
    check.oneOf(type, 'type', ['dir', 'file', 'junction', null, undefined]);
    yield between('symlink', native.symlink, arg.path(target, 'target'), arg.path(path));
  },

  *copyFile(src, dest, mode = 0) {
    const [from, to] = [arg.path(src, 'src'), arg.path(dest, 'dest')];
    const refusal = (code) => fileError(failureOf(code), 'copyfile', from, to);
    if (check.integer(mode ?? 0, 'mode', 0, 7) !== 0) yield step(['copyfile', from, to], native.access, from, 0);
    if (mode & COPYFILE_FICLONE_FORCE) throw refusal('EOPNOTSUPP');
    if (mode & COPYFILE_EXCL) {
      const fd = yield step(['copyfile', from, to], native.open, to, arg.flags('wx'), 0o600);
      yield step(['close'], native.close, fd);
    }
    try {
      yield between('copyfile', native.copyFile, from, to);
    } catch (error) {
      if (error.code !== 'EINVAL') throw error;
      const [source, target] = [yield* operations.stat(from), yield* unlessMissing(operations.stat(to))];
      if (source.ino !== target?.ino || source.dev !== target.dev)
        throw source.isDirectory() ? refusal('EISDIR') : error;
    }
  },
};

/**
 * The `realpath` that is not `native`: it resolves `..` before links, and its error names the part that is at fault.
 * @type {import('./steps').Operation}
 */
function* realpathByParts(path, options = {}) {
  const given = arg.path(path);
  if (typeof given !== 'string') return yield* operations.realpath(given, options);
  const whole = resolve(given);
  try {
    return yield* operations.realpath(whole, options);
  } catch (error) {
    if (!error.syscall) throw error;
    for (const { index } of whole.matchAll(/(?<=.)(\/|$)/gs)) {
      const part = whole.slice(0, index);
      if ((yield* operations.lstat(part)).isSymbolicLink()) yield* operations.stat(part);
    }
    throw error;
  }
}

module.exports = { onPath, operations, realpathByParts, unlessMissing };
