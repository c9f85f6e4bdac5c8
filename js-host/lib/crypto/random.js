// Random bytes, and what is made of them. In a simulation they follow the seed.

const { Buffer } = require('../buffer');
const check = require('../internal/check');
const { outOfRange } = require('../internal/errors');
const native = require('../native');
const { bytesOf } = require('./inputs');

const WIDEST_RANGE = 2 ** 48;

/** @type {(size: number, callback?: Function) => any} */
function randomBytes(size, callback) {
  size = check.integer(Math.floor(check.number(size, 'size')), 'size', 0, 2 ** 31 - 1);
  if (callback === undefined) return Buffer.from(native.randomBytes(size, undefined));
  check.func(callback, 'callback');
  return void native.randomBytes(size, (failure, bytes) => {
    if (failure) callback(require('../internal/system_error').callError(failure, 'getrandom'));
    else callback(null, Buffer.from(bytes));
  });
}

/** An offset and a size count the elements of a typed array. */
function partOf(target, offset = 0, size = undefined) {
  const [bytes, unit] = [bytesOf(check.object(target, 'buf'), 'buf'), target.BYTES_PER_ELEMENT ?? 1];
  const start = check.integer(offset, 'offset', 0, bytes.length / unit) * unit;
  const room = (bytes.length - start) / unit;
  return bytes.subarray(start, start + check.integer(size ?? room, 'size', 0, room) * unit);
}

/** @type {(target: any, offset?: number, size?: number) => any} */
function randomFillSync(target, offset, size) {
  const part = partOf(target, offset, size);
  part.set(randomBytes(part.length));
  return target;
}

/** @type {(target: any, ...rest: any[]) => void} */
function randomFill(target, ...rest) {
  const callback = check.func(rest.pop(), 'callback');
  const part = partOf(target, ...rest);
  randomBytes(part.length, (error, bytes) => {
    if (!error) part.set(bytes);
    callback(error, target);
  });
}

/** @type {(...args: any[]) => number | void} */
function randomInt(...args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  const [min, max] = args.length < 2 ? [0, args[0]] : args;
  const range = check.integer(max, 'max') - check.integer(min, 'min');
  if (range <= 0) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  if (range >= WIDEST_RANGE) throw outOfRange('max - min', `<= ${WIDEST_RANGE - 1}`, range);
  // The last, incomplete round of the range would favour small numbers.
  let drawn;
  do drawn = randomBytes(6).readUIntBE(0, 6);
  while (drawn >= WIDEST_RANGE - (WIDEST_RANGE % range));
  return callback ? process.nextTick(callback, undefined, min + (drawn % range)) : min + (drawn % range);
}

/** @type {() => string} */
function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** @type {(target: ArrayBufferView) => ArrayBufferView} */
const getRandomValues = (target) => randomFillSync(target);

module.exports = { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID };
