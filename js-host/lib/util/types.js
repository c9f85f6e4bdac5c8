// `util.types`: what kind of built-in object a value is, whatever its prototype claims.

const { classOf } = require('../native');

/**
 * @param {...string} classes
 * @returns {(value: unknown) => boolean}
 */
const is =
  (...classes) =>
  (value) =>
    classes.includes(classOf(value));

/** For the kinds of object that this host never makes. */
const never = is();

module.exports = {
  isAnyArrayBuffer: is('ArrayBuffer', 'SharedArrayBuffer'),
  isArgumentsObject: is('Arguments'),
  isArrayBuffer: is('ArrayBuffer'),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: is('AsyncFunction', 'AsyncGeneratorFunction'),
  isBigInt64Array: is('BigInt64Array'),
  isBigIntObject: is('BigInt'),
  isBigUint64Array: is('BigUint64Array'),
  isBooleanObject: is('Boolean'),
  isBoxedPrimitive: is('BigInt', 'Boolean', 'Number', 'String', 'Symbol'),
  isCryptoKey: never,
  isDataView: is('DataView'),
  isDate: is('Date'),
  isExternal: never,
  isFloat16Array: is('Float16Array'),
  isFloat32Array: is('Float32Array'),
  isFloat64Array: is('Float64Array'),
  isGeneratorFunction: is('GeneratorFunction', 'AsyncGeneratorFunction'),
  isGeneratorObject: is('Generator', 'AsyncGenerator'),
  isInt16Array: is('Int16Array'),
  isInt32Array: is('Int32Array'),
  isInt8Array: is('Int8Array'),
  isKeyObject: never,
  isMap: is('Map'),
  isMapIterator: is('Map Iterator'),
  isModuleNamespaceObject: is('Module'),
  isNativeError: is('Error', 'DOMException'),
  isNumberObject: is('Number'),
  isPromise: is('Promise'),
  isProxy: is('Proxy'),
  isRegExp: is('RegExp'),
  isSet: is('Set'),
  isSetIterator: is('Set Iterator'),
  isSharedArrayBuffer: is('SharedArrayBuffer'),
  isStringObject: is('String'),
  isSymbolObject: is('Symbol'),
  /** @type {(value: unknown) => boolean} */
  isTypedArray: (value) => ArrayBuffer.isView(value) && classOf(value) !== 'DataView',
  isUint16Array: is('Uint16Array'),
  isUint32Array: is('Uint32Array'),
  isUint8Array: is('Uint8Array'),
  isUint8ClampedArray: is('Uint8ClampedArray'),
  isWeakMap: is('WeakMap'),
  isWeakSet: is('WeakSet'),
};
