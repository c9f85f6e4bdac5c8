// `cp`, which copies a whole tree.

const check = require('../internal/check');
const { coded } = require('../internal/errors');
const { dirname, join, resolve } = require('../path');
const arg = require('./arguments');
const { makeAll, objection, operations: directories } = require('./directories');
const { operations: paths, unlessMissing } = require('./paths');
const { settled } = require('./steps');

const SWITCHES = ['dereference', 'errorOnExist', 'force', 'preserveTimestamps', 'recursive', 'verbatimSymlinks'];

/** For each of Node's codes, its summary and the system's code. */
const REFUSALS = {
  ERR_FS_CP_DIR_TO_NON_DIR: ['Cannot overwrite non-directory with directory', 'EISDIR'],
  ERR_FS_CP_EEXIST: ['Target already exists', 'EEXIST'],
  ERR_FS_CP_EINVAL: ['Invalid src or dest', 'EINVAL'],
  ERR_FS_CP_FIFO_PIPE: ['Cannot copy a FIFO pipe', 'EINVAL'],
  ERR_FS_CP_NON_DIR_TO_DIR: ['Cannot overwrite directory with non-directory', 'ENOTDIR'],
  ERR_FS_CP_SOCKET: ['Cannot copy a socket file', 'EINVAL'],
  ERR_FS_EISDIR: ['Path is a directory', 'EISDIR'],
};

function refusal(name, message, path) {
  const [summary, code] = REFUSALS[name];
  return objection(name, summary, { message, path, syscall: 'cp', code });
}

function checkOptions(options) {
  check.object(options, 'options');
  for (const name of SWITCHES) check.boolean(options[name] ?? false, `options.${name}`);
  check.integer(options.mode ?? 0, 'mode', 0, 7);
  if (options.filter !== undefined) check.func(options.filter, 'options.filter');
  if (options.dereference && options.verbatimSymlinks) {
    const message = 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
    throw coded(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', message);
  }
}

/** Throws unless `source` can take the place of `target`. */
function checkPair(from, to, source, target) {
  if (target && target.ino === source.ino && target.dev === source.dev)
    throw refusal('ERR_FS_CP_EINVAL', 'src and dest cannot be the same', to);
  if (target && source.isDirectory() && !target.isDirectory())
    throw refusal('ERR_FS_CP_DIR_TO_NON_DIR', `cannot overwrite non-directory ${to} with directory ${from}`, to);
  if (target?.isDirectory() && !source.isDirectory())
    throw refusal('ERR_FS_CP_NON_DIR_TO_DIR', `cannot overwrite directory ${to} with non-directory ${from}`, to);
  if (source.isDirectory() && resolve(to).startsWith(join(resolve(from), '/')))
    throw refusal('ERR_FS_CP_EINVAL', `cannot copy ${from} to a subdirectory of self ${to}`, to);
  if (source.isFIFO()) throw refusal('ERR_FS_CP_FIFO_PIPE', `cannot copy a FIFO pipe: ${to}`, to);
  if (source.isSocket()) throw refusal('ERR_FS_CP_SOCKET', `cannot copy a socket file: ${to}`, to);
}

function* copyDirectory(from, to, source, options) {
  if (!options.recursive) throw refusal('ERR_FS_EISDIR', `${from} is a directory (not copied)`, from);
  const isNew = yield* makeAll(to, 0o777);
  for (const name of yield* directories.readdir(from)) yield* copy(join(from, name), join(to, name), options);
  if (isNew) yield* paths.chmod(to, source.mode);
}

function* copyLeaf(from, to, source, options) {
  if (source.isSymbolicLink()) {
    const link = yield* paths.readlink(from);
    yield* paths.symlink(options.verbatimSymlinks ? link : resolve(dirname(from), link), to);
    return;
  }
  yield* paths.copyFile(from, to, options.mode);
  if (options.preserveTimestamps) yield* paths.utimes(to, source.atime, source.mtime);
}

function* copy(from, to, options) {
  const describe = options.dereference ? paths.stat : paths.lstat;
  const target = yield* unlessMissing(describe(to));
  if (options.filter && !(yield* settled(options.filter(from, to), 'filter'))) return;
  const source = yield* describe(from);
  checkPair(from, to, source, target);
  if (source.isDirectory()) {
    yield* copyDirectory(from, to, source, options);
  } else if (!target || options.force !== false) {
    yield* target ? paths.unlink(to) : makeAll(dirname(to), 0o777);
    yield* copyLeaf(from, to, source, options);
  } else if (options.errorOnExist) {
    throw refusal('ERR_FS_CP_EEXIST', `${to} already exists`, to);
  }
}

/** @type {Record<string, import('./steps').Operation>} */
module.exports = {
  *cp(src, dest, options = {}) {
    checkOptions(options);
    yield* copy(String(arg.path(src, 'src')), String(arg.path(dest, 'dest')), options);
  },
};
