// The buffer module.

const native = require('./native');
const check = require('./internal/check');
const { notSupported, outOfRange } = require('./internal/errors');
const { Buffer } = require('./buffer/class');
const { atob, btoa, isAscii, isUtf8, transcode } = require('./buffer/convert');
const { MAX_LENGTH, MAX_STRING_LENGTH } = require('./buffer/limits');

// Finding the named properties of a buffer means listing all its indices too, which is too slow for a large one.
const MAX_LENGTH_TO_LIST = 4096;

let inspectMaxBytes = 50;

function describeBytes(buffer) {
  const digits = native.decode(buffer.subarray(0, inspectMaxBytes), 'hex').replace(/..(?!$)/g, '$& ');
  const hidden = buffer.length - inspectMaxBytes;
  return hidden > 0 ? `${digits} ... ${hidden} more byte${hidden > 1 ? 's' : ''}` : digits;
}

function describeProperties(buffer, options) {
  if (!options || buffer.length > MAX_LENGTH_TO_LIST) return '';
  const keys = Reflect.ownKeys(buffer)
    .slice(buffer.length)
    .filter((key) => options.showHidden || Object.prototype.propertyIsEnumerable.call(buffer, key));
  if (keys.length === 0) return '';
  const properties = Object.fromEntries(keys.map((key) => [key, buffer[key]]));
  const braced = require('./util/inspect').inspect(properties, { ...options, breakLength: Infinity, compact: true });
  return braced.slice(2, -2);
}

/** @type {(depth?: number, options?: object) => string} */
function inspect(_depth, options) {
  const parts = [describeBytes(this), describeProperties(this, options)];
  return `<${this.constructor.name} ${parts.filter(Boolean).join(', ')}>`;
}

Object.assign(Buffer.prototype, require('./buffer/methods'), require('./buffer/search'), require('./buffer/numbers'), {
  inspect,
  [Symbol.for('nodejs.util.inspect.custom')]: inspect,
});

/** @type {(name: string) => () => never} */
const leftOut = (name) =>
  function () {
    throw notSupported(`buffer.${name}`);
  };

module.exports = {
  Buffer,
  SlowBuffer: Buffer.allocUnsafeSlow,
  transcode,
  isUtf8,
  isAscii,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  /** @type {number} */
  get INSPECT_MAX_BYTES() {
    return inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    if (!(check.number(count, 'INSPECT_MAX_BYTES') >= 0)) throw outOfRange('INSPECT_MAX_BYTES', '>= 0', count);
    inspectMaxBytes = count;
  },
  Blob: leftOut('Blob'),
  resolveObjectURL: leftOut('resolveObjectURL'),
  File: leftOut('File'),
};
