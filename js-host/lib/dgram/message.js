// The forms of the arguments of `send`.

const { Buffer } = require('../buffer');
const { asBytes } = require('../internal/bytes');
const { coded, invalidArgType } = require('../internal/errors');

const KINDS = 'of type string or an instance of Buffer, TypedArray, or DataView';

const isData = (message) => typeof message === 'string' || ArrayBuffer.isView(message);

function bytesOf(message) {
  if (!isData(message)) throw invalidArgType('buffer', KINDS, message);
  return typeof message === 'string' ? Buffer.from(message) : asBytes(message);
}

function wholeOf(message) {
  if (!Array.isArray(message)) return bytesOf(message);
  if (!message.every(isData)) throw invalidArgType('buffer list arguments', KINDS, message);
  return Buffer.concat(message.map(bytesOf));
}

function partOf(message, offset, length) {
  const bytes = bytesOf(message);
  const beyond = offset > bytes.length ? 'offset' : offset + length > bytes.length && 'length';
  if (beyond) throw coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', `"${beyond}" is outside of buffer bounds`);
  return bytes.subarray(offset, offset + length);
}

/** @type {(message: any, rest: any[], hasPeer: boolean) => { bytes: Uint8Array, port: any, host: any, callback: any }} */
function sendArguments(message, rest, hasPeer) {
  const callback = rest.find((arg) => typeof arg === 'function');
  const args = rest.filter((arg) => typeof arg !== 'function');
  const isPart = typeof args[1] === 'number' && (hasPeer || args.length > 2);
  const [port, host] = isPart ? args.slice(2) : args;
  return { bytes: isPart ? partOf(message, args[0] >>> 0, args[1] >>> 0) : wholeOf(message), port, host, callback };
}

module.exports = { sendArguments };
