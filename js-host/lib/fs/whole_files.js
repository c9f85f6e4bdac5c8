// Operations that open a file, work on it and close it. As in Node, each of those is a request of its own.

const { Buffer } = require('../buffer');
const check = require('../internal/check');
const { coded } = require('../internal/errors');
const arg = require('./arguments');
const { operations: opened, readStep, writeStep } = require('./descriptors');

/** The most that one step reads or writes, so that a signal is heeded in between. */
const PIECE = 512 * 1024;
const PIECE_OF_UNKNOWN = 64 * 1024;
const LARGEST_FILE = 2 ** 31 - 1;

function* closeQuietly(fd) {
  try {
    yield* opened.close(fd);
  } catch {
    // The earlier error is the cause.
  }
}

/**
 * Works on a descriptor, or on a path for as long as it takes.
 * @type {(file: any, options: Record<string, any>, work: (fd: number) => import('./steps').Steps) => import('./steps').Steps}
 */
function* withFile(file, { flag, mode, signal }, work) {
  if (typeof file !== 'number') arg.path(file);
  arg.heed(signal);
  if (typeof file === 'number') return yield* work(arg.fd(file));
  const fd = yield* opened.open(file, flag, mode);
  let hasFailed = true;
  try {
    const result = yield* work(fd);
    hasFailed = false;
    return result;
  } finally {
    yield* hasFailed ? closeQuietly(fd) : opened.close(fd);
  }
}

function* readAll(fd, signal) {
  const stats = yield* opened.fstat(fd);
  // Some files claim to be empty, and are not.
  const size = stats.isFile() && stats.size > 0 ? stats.size : undefined;
  const tooLarge = (bytes) => coded(RangeError, 'ERR_FS_FILE_TOO_LARGE', `File size (${bytes}) is greater than 2 GiB`);
  if (size > LARGEST_FILE) throw tooLarge(size);
  const pieces = [];
  for (let total = 0; total !== size;) {
    arg.heed(signal);
    const piece = Buffer.from(yield readStep(fd, size ? Math.min(size - total, PIECE) : PIECE_OF_UNKNOWN));
    if (piece.length === 0) break;
    pieces.push(piece);
    total += piece.length;
    if (total > LARGEST_FILE) throw tooLarge(total);
  }
  return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
}

function* writeAll(file, data, given, flag) {
  const options = arg.options(given, { flag, flush: false });
  const bytes = Buffer.from(arg.data(data, options.encoding));
  check.boolean(options.flush ?? false, 'options.flush');
  yield* withFile(file, { ...options, flag: options.flag || flag }, function* (fd) {
    for (let offset = 0; offset < bytes.length; offset += PIECE) {
      arg.heed(options.signal);
      yield writeStep(fd, bytes.subarray(offset, offset + PIECE));
    }
    if (options.flush) yield* opened.fsync(fd);
  });
}

/** @type {Record<string, import('./steps').Operation>} */
module.exports = {
  *readFile(file, options = {}) {
    const { encoding, flag, signal } = arg.options(options);
    const bytes = yield* withFile(file, { flag, signal }, (fd) => readAll(fd, signal));
    return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  },

  writeFile: (file, data, options = {}) => writeAll(file, data, options, 'w'),

  appendFile: (file, data, options = {}) => writeAll(file, data, options, 'a'),

  *truncate(path, len = 0) {
    check.integer(len, 'len');
    yield* withFile(arg.path(path), { flag: 'r+' }, (fd) => opened.ftruncate(fd, len));
  },
};
