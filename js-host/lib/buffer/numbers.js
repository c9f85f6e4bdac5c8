// The methods of a buffer that read and write numbers, such as readUInt16BE and writeDoubleLE.

const check = require('../internal/check');
const { outOfRange } = require('../internal/errors');
const { outOfBounds } = require('./limits');

/** @type {Record<string, (...args: any[]) => number | bigint>} */
const methods = {};

// Floats and big integers pass through here, which is cheaper than making a DataView for each call.
const scratchBytes = new Uint8Array(8);
const scratch = new DataView(scratchBytes.buffer);

function checkWithin(value, name, min, max) {
  if (Math.floor(check.number(value, name)) !== value) throw outOfRange(name, 'an integer', value);
  if (max < min) throw outOfBounds();
  if (value < min || value > max) throw outOfRange(name, `>= ${min} and <= ${max}`, value);
  return value;
}

const checkOffset = (buffer, offset, size) => checkWithin(offset, 'offset', 0, buffer.length - size);
const checkSize = (size) => checkWithin(size, 'byteLength', 1, 6);

function checkFits(value, size, isSigned) {
  const bits = isSigned ? size * 8 - 1 : size * 8;
  const min = isSigned ? -(2 ** bits) : 0;
  const max = size === 8 ? 2n ** BigInt(bits) - 1n : 2 ** bits - 1;
  if (!(value < min || value > max)) return;
  if (size <= 4) throw outOfRange('value', `>= ${min} and <= ${max}`, value);
  const suffix = size === 8 ? 'n' : '';
  const power = `2${suffix} ** ${bits}${suffix}`;
  throw outOfRange('value', `>= ${isSigned ? `-(${power})` : `0${suffix}`} and < ${power}`, value);
}

function readInteger(buffer, offset, size, isSigned, isLittle) {
  checkOffset(buffer, offset, size);
  const step = isLittle ? -1 : 1;
  let index = isLittle ? offset + size - 1 : offset;
  let value = isSigned && buffer[index] > 127 ? -1 : 0;
  for (let left = size; left > 0; left--, index += step) value = value * 256 + buffer[index];
  return value;
}

function writeInteger(buffer, value, offset, size, isSigned, isLittle) {
  checkFits(+value, size, isSigned);
  checkOffset(buffer, offset, size);
  const step = isLittle ? 1 : -1;
  let index = isLittle ? offset : offset + size - 1;
  let rest = Math.trunc(value);
  for (let left = size; left > 0; left--, index += step) {
    buffer[index] = rest;
    rest = Math.floor(rest / 256);
  }
  return offset + size;
}

function define(type, read, write) {
  const alias = type.replace('UInt', 'Uint');
  methods[`read${type}`] = methods[`read${alias}`] = read;
  methods[`write${type}`] = methods[`write${alias}`] = write;
}

function defineFixedInteger(type, size, isSigned, isLittle) {
  function read(offset = 0) {
    return readInteger(this, offset, size, isSigned, isLittle);
  }
  function write(value, offset = 0) {
    return writeInteger(this, value, offset, size, isSigned, isLittle);
  }
  define(type, read, write);
}

function defineSizedInteger(type, isSigned, isLittle) {
  function read(offset, byteLength) {
    return readInteger(this, offset, checkSize(byteLength), isSigned, isLittle);
  }
  function write(value, offset, byteLength) {
    return writeInteger(this, value, offset, checkSize(byteLength), isSigned, isLittle);
  }
  define(type, read, write);
}

function defineThroughView(type, viewType, size, isLittle) {
  const get = scratch[`get${viewType}`];
  const set = scratch[`set${viewType}`];
  const isBig = viewType.startsWith('Big');
  function read(offset = 0) {
    checkOffset(this, offset, size);
    for (let index = 0; index < size; index++) scratchBytes[index] = this[offset + index];
    return get.call(scratch, 0, isLittle);
  }
  function write(value, offset = 0) {
    if (isBig) checkFits(value, size, viewType === 'BigInt64');
    checkOffset(this, offset, size);
    set.call(scratch, 0, value, isLittle);
    for (let index = 0; index < size; index++) this[offset + index] = scratchBytes[index];
    return offset + size;
  }
  define(type, read, write);
}

defineFixedInteger('Int8', 1, true, true);
defineFixedInteger('UInt8', 1, false, true);
for (const order of ['LE', 'BE']) {
  const isLittle = order === 'LE';
  defineFixedInteger(`Int16${order}`, 2, true, isLittle);
  defineFixedInteger(`UInt16${order}`, 2, false, isLittle);
  defineFixedInteger(`Int32${order}`, 4, true, isLittle);
  defineFixedInteger(`UInt32${order}`, 4, false, isLittle);
  defineSizedInteger(`Int${order}`, true, isLittle);
  defineSizedInteger(`UInt${order}`, false, isLittle);
  defineThroughView(`BigInt64${order}`, 'BigInt64', 8, isLittle);
  defineThroughView(`BigUInt64${order}`, 'BigUint64', 8, isLittle);
  defineThroughView(`Float${order}`, 'Float32', 4, isLittle);
  defineThroughView(`Double${order}`, 'Float64', 8, isLittle);
}

module.exports = methods;
