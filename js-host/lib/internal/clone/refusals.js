// The errors for what cannot be cloned, in Node's words.

const native = require('../../native');

/** @type {(message: string) => Error} */
const dataCloneError = (message) => new DOMException(message, 'DataCloneError');

function describe(value) {
  if (typeof value === 'symbol' || value === null) return String(value);
  const kind = native.classOf(value);
  if (kind === 'Proxy') return describe(native.proxyParts(value)[0]);
  if (typeof value === 'function') return Function.prototype.toString.call(value);
  const hasClassName = value.toString === Object.prototype.toString && !/Iterator|Generator/.test(kind);
  const name = hasClassName && value.constructor?.name;
  return name ? `#<${name}>` : Object.prototype.toString.call(value);
}

/** @type {(value: unknown) => Error} */
const uncloneable = (value) => dataCloneError(`${describe(value)} could not be cloned.`);

module.exports = { dataCloneError, uncloneable };
