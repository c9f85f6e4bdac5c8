// Operations on open files.

const { Buffer } = require('../buffer');
const { asBytes } = require('../internal/bytes');
const check = require('../internal/check');
const { invalidArgType, invalidArgValue, outOfRange } = require('../internal/errors');
const native = require('../native');
const arg = require('./arguments');
const { Stats } = require('./stats');
const { step } = require('./steps');

const DEFAULT_READ = 16384;

function view(buffer) {
  if (ArrayBuffer.isView(buffer)) return asBytes(buffer);
  throw invalidArgType('buffer', 'an instance of Buffer, TypedArray, or DataView', buffer);
}

function views(buffers) {
  if (Array.isArray(buffers) && buffers.every(ArrayBuffer.isView)) return buffers.map(asBytes);
  throw invalidArgType('buffers', 'an ArrayBufferView[]', buffers);
}

/** Undefined stands for the file's own position. */
function readPosition(value) {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'number' && typeof value !== 'bigint')
    throw invalidArgType('position', 'of type bigint or integer', value);
  const at = typeof value === 'bigint' ? Math.min(Number(value), Number.MAX_SAFE_INTEGER) : value;
  return check.integer(at, 'position', -1) === -1 ? undefined : at;
}

/** Whatever is not a position stands for the file's own. */
const positionIfAny = (value) => (Number.isSafeInteger(value) && value >= 0 ? value : undefined);

/** The part of a buffer, and the position in the file, that the arguments after the buffer name. */
function span(bytes, args) {
  const [first, ...rest] = args;
  const given =
    typeof first === 'object' && first !== null ? first : { offset: first, length: rest[0], position: rest[1] };
  const offset = check.integer(given.offset ?? 0, 'offset', 0);
  if (offset > bytes.length) throw outOfRange('offset', `<= ${bytes.length}`, offset);
  const length = check.number(given.length ?? bytes.length - offset, 'length');
  if (length < 0) throw outOfRange('length', '>= 0', length);
  if (length > 0 && bytes.length === 0) throw invalidArgValue('buffer', bytes, 'is empty and cannot be written');
  if (offset + length > bytes.length) throw outOfRange('length', `<= ${bytes.length - offset}`, length);
  return [bytes.subarray(offset, offset + length), given.position];
}

/** @type {(fd: number, length: number, at?: number) => import('./steps').Step} */
const readStep = (fd, length, at) =>
  at === undefined ? step(['read'], native.readNext, fd, length) : step(['read'], native.readAt, fd, at, length);

/** @type {(fd: number, bytes: Uint8Array, at?: number) => import('./steps').Step} */
const writeStep = (fd, bytes, at) =>
  at === undefined ? step(['write'], native.writeNext, fd, bytes) : step(['write'], native.writeAt, fd, at, bytes);

/** @type {Record<string, import('./steps').Operation>} Each gives a count, and the buffer that it was for. */
const transfers = {
  *read(fd, buffer, ...rest) {
    arg.fd(fd);
    if (!ArrayBuffer.isView(buffer) && typeof (buffer ?? {}) === 'object' && rest.length === 0) {
      [buffer, rest] = [buffer?.buffer ?? Buffer.alloc(DEFAULT_READ), [buffer]];
    }
    const [target, at] = span(view(buffer), rest);
    if (target.length === 0) return { bytesRead: 0, buffer };
    const bytes = new Uint8Array(yield readStep(fd, target.length, readPosition(at)));
    target.set(bytes);
    return { bytesRead: bytes.length, buffer };
  },

  *readv(fd, buffers, at) {
    const targets = views(buffers);
    const room = targets.reduce((sum, target) => sum + target.length, 0);
    const bytes = Buffer.from(yield readStep(arg.fd(fd), room, positionIfAny(at)));
    targets.reduce((offset, target) => offset + bytes.copy(target, 0, offset), 0);
    return { bytesRead: bytes.length, buffers };
  },

  *write(fd, buffer, ...rest) {
    arg.fd(fd);
    const whole = arg.data(buffer, rest[1], 'buffer');
    const [bytes, at] = typeof buffer === 'string' ? [whole, rest[0]] : span(whole, rest);
    yield writeStep(fd, bytes, positionIfAny(at));
    return { bytesWritten: bytes.length, buffer };
  },

  *writev(fd, buffers, at) {
    const bytes = Buffer.concat(views(buffers));
    yield writeStep(arg.fd(fd), bytes, positionIfAny(at));
    return { bytesWritten: bytes.length, buffers };
  },
};

/** @type {Record<string, import('./steps').Operation>} */
const operations = {
  *open(path, flags, mode) {
    path = arg.path(path);
    return yield step(['open', path], native.open, path, arg.flags(flags), arg.mode(mode ?? 0o666));
  },

  *close(fd) {
    yield step(['close'], native.close, arg.fd(fd));
  },

  *fstat(fd, options = {}) {
    return new Stats(yield step(['fstat'], native.fstat, arg.fd(fd)), options?.bigint);
  },

  *fsync(fd) {
    yield step(['fsync'], native.fsync, arg.fd(fd));
  },

  *fdatasync(fd) {
    yield step(['fdatasync'], native.fdatasync, arg.fd(fd));
  },

  *ftruncate(fd, len = 0) {
    yield step(['ftruncate'], native.ftruncate, arg.fd(fd), Math.max(0, check.integer(len, 'len')));
  },

  *fchmod(fd, mode) {
    yield step(['fchmod'], native.fchmod, arg.fd(fd), arg.mode(mode));
  },

  *fchown(fd, uid, gid) {
    yield step(['fchown'], native.fchown, arg.fd(fd), arg.owner(uid, 'uid'), arg.owner(gid, 'gid'));
  },

  *futimes(fd, atime, mtime) {
    yield step(['futime'], native.futimes, arg.fd(fd), arg.time(atime, 'atime'), arg.time(mtime, 'mtime'));
  },
};

module.exports = { operations, readStep, transfers, writeStep };
