// The kinds of argument that file calls share. Each function checks one, and gives it as the native calls take it.

const check = require('../internal/check');
const { normalizeEncoding } = require('../internal/encodings');
const { AbortError, invalidArgType, invalidArgValue } = require('../internal/errors');
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = require('./constants').constants;

const INT32_MAX = 2 ** 31 - 1;
const UINT32_MAX = 2 ** 32 - 1;

/** @type {(value: any, name?: string) => any} */
function path(value, name = 'path') {
  const isUrl = typeof value === 'object' && value?.href && value.protocol;
  const given = isUrl ? require('../url').fileURLToPath(value) : value;
  const isText = typeof given === 'string';
  if (!isText && !(given instanceof Uint8Array)) {
    throw invalidArgType(name, 'of type string or an instance of Buffer or URL', value);
  }
  if (isText ? given.includes('\0') : given.includes(0)) {
    throw invalidArgValue(name, given, 'must be a string, Uint8Array, or URL without null bytes');
  }
  return isText ? given : require('../buffer').Buffer.from(given);
}

/** @type {(value: unknown) => number} */
const fd = (value) => check.integer(value, 'fd', 0, INT32_MAX);

/** @type {(value: any, name?: string) => number} */
function mode(value, name = 'mode') {
  if (typeof value === 'string' && !/^[0-7]+$/.test(value)) {
    throw invalidArgValue(name, value, 'must be a 32-bit unsigned integer or an octal string');
  }
  return check.integer(typeof value === 'string' ? parseInt(value, 8) : value, name, 0, UINT32_MAX) & 0o7777;
}

/** @type {(value: any) => number} */
function flags(value) {
  if (typeof value === 'number') return check.integer(value, 'flags', -INT32_MAX - 1, INT32_MAX);
  const [, letters, plus] = /^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)(\+?)$/.exec(value ?? 'r') ?? [];
  if (!letters) throw invalidArgValue('flags', value);
  const bits = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC };
  const access = plus ? O_RDWR : letters.includes('r') ? O_RDONLY : O_WRONLY;
  return [...letters].reduce((all, letter) => all | bits[letter], access);
}

/**
 * A user's or a group's number, where -1 leaves it as it is.
 * @type {(value: unknown, name: string) => number | undefined}
 */
const owner = (value, name) => (check.integer(value, name, -1, UINT32_MAX) === -1 ? undefined : Number(value));

/**
 * In seconds.
 * @type {(value: any, name: string) => number}
 */
function time(value, name) {
  if (value instanceof Date) return value.getTime() / 1000;
  if (typeof value === 'string' && !Number.isNaN(+value)) return +value;
  if (Number.isFinite(value)) return value < 0 ? Date.now() / 1000 : value;
  throw invalidArgType(name, 'an instance of Date or an Time in seconds', value);
}

/**
 * Options, or an encoding in their place.
 * @type {(value: any, defaults?: object) => Record<string, any>}
 */
function options(value, defaults = {}) {
  if (value !== undefined && !['object', 'string', 'function'].includes(typeof value)) {
    throw invalidArgType('options', 'one of type string or object', value);
  }
  const all = { ...defaults, ...(typeof value === 'string' ? { encoding: value } : value) };
  const { encoding } = all;
  if (encoding && encoding !== 'buffer' && !normalizeEncoding(encoding)) {
    throw invalidArgValue('encoding', encoding, 'is invalid encoding');
  }
  check.signal(all.signal, 'options.signal');
  return all;
}

/**
 * Bytes to write.
 * @type {(value: any, encoding?: string, name?: string) => Uint8Array}
 */
function data(value, encoding, name = 'data') {
  if (typeof value === 'string') return require('../buffer').Buffer.from(value, encoding || 'utf8');
  if (ArrayBuffer.isView(value)) return require('../internal/bytes').asBytes(value);
  throw invalidArgType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', value);
}

/** @type {(signal?: any) => void} */
function heed(signal) {
  if (signal?.aborted) throw new AbortError(signal);
}

/**
 * A name from the system, in the encoding that was asked for.
 * @type {(name: string | ArrayBuffer, encoding?: string) => any}
 */
function encoded(name, encoding) {
  if (typeof name === 'string' && (encoding ?? 'utf8') === 'utf8') return name;
  const bytes = require('../buffer').Buffer.from(name);
  return encoding === 'buffer' ? bytes : bytes.toString(encoding ?? 'utf8');
}

module.exports = { data, encoded, fd, flags, heed, mode, options, owner, path, time };
