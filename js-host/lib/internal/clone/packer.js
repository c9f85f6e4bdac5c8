// The first half of a structured clone: from objects to records.

const native = require('../../native');
const { isMarkedAsUncloneable } = require('./marks');
const { dataCloneError, uncloneable } = require('./refusals');
const { isHostObject } = require('./transfer_list');

const boxes = { BigInt, Boolean, Number, String };

function copyMemory(buffer) {
  if (buffer.detached) throw dataCloneError('An ArrayBuffer is detached and could not be cloned.');
  const copy = new ArrayBuffer(buffer.byteLength, buffer.resizable ? { maxByteLength: buffer.maxByteLength } : {});
  new Uint8Array(copy).set(new Uint8Array(buffer));
  return copy;
}

/** A script cannot ask whether a view follows the length of its buffer, so one that reaches the end is taken to. */
function fixedLengthOf(view) {
  const { buffer, byteOffset, byteLength } = view;
  const follows = (buffer.resizable || buffer.growable) && byteOffset + byteLength === buffer.byteLength;
  return follows ? undefined : byteLength / (view.BYTES_PER_ELEMENT ?? 1);
}

/** Refuses the objects that look ordinary to the engine, but belong to the host. */
function checkOrdinary(object) {
  if (isHostObject(object)) {
    throw dataCloneError('Object that needs transfer was found in message but not listed in transferList');
  }
  const tag = object[Symbol.toStringTag];
  const isOfUrl = (tag === 'URL' || tag === 'URLSearchParams') && object instanceof require('../../url')[tag];
  if (isOfUrl || isMarkedAsUncloneable(object)) throw dataCloneError('Cannot clone object of unsupported type.');
}

const stackOf = ({ stack }) => (typeof stack === 'string' ? stack : undefined);

class Packer {
  #records;
  #keepsBuffers;

  /**
   * @param {Map<object, any[]>} transferred The records of the objects that are moved, not copied.
   * @param {{ keepsBuffers?: boolean }} [options] Otherwise a `Buffer` arrives as a plain `Uint8Array`.
   */
  constructor(transferred, { keepsBuffers = false } = {}) {
    this.#keepsBuffers = keepsBuffers;
    this.#records = new Map(transferred);
  }

  /**
   * @param {any} value
   * @returns {unknown} The value if it is a primitive, or else its record.
   */
  pack(value) {
    if (typeof value === 'function' || typeof value === 'symbol') throw uncloneable(value);
    if (typeof value !== 'object' || value === null) return value;
    let record = this.#records.get(value);
    if (!record) {
      record = [];
      this.#records.set(value, record);
      this.#describe(value, record);
    }
    return record;
  }

  #describe(object, record) {
    const kind = native.classOf(object);
    switch (kind) {
      case 'Object':
        checkOrdinary(object);
        record.push('Object');
        return this.#addProperties(object, Object.keys(object), record);
      case 'Array':
        return this.#describeArray(object, record);
      case 'Map':
        record.push('Map');
        return this.#addItems([...Map.prototype.entries.call(object)].flat(), record);
      case 'Set':
        record.push('Set');
        return this.#addItems([...Set.prototype.values.call(object)], record);
      case 'Error':
        return this.#describeError(object, record);
      case 'DOMException':
        return record.push('DOMException', object.name, object.message, stackOf(object));
      case 'Date':
        return record.push('Date', Date.prototype.getTime.call(object));
      case 'RegExp':
        return record.push('RegExp', object.source, object.flags);
      case 'BigInt':
      case 'Boolean':
      case 'Number':
      case 'String':
        return record.push('Box', boxes[kind].prototype.valueOf.call(object));
      case 'ArrayBuffer':
        return record.push('Memory', copyMemory(object));
      case 'SharedArrayBuffer':
        return record.push('Memory', native.shareAgain(object));
      case 'Proxy':
        if (object !== require('../../process/env')) throw uncloneable(object);
        return this.#describe({ ...object }, record);
      default:
        if (!ArrayBuffer.isView(object)) throw uncloneable(object);
        if (this.#keepsBuffers && require('../../buffer').Buffer.isBuffer(object)) {
          return record.push('Buffer', new Uint8Array(/** @type {Uint8Array} */ (object)).buffer);
        }
        return record.push('View', kind, this.pack(object.buffer), object.byteOffset, fixedLengthOf(object));
    }
  }

  #describeArray(array, record) {
    const { length } = array;
    const keys = Object.keys(array);
    // Indices are listed first and in order, so the last key tells whether there are holes.
    const isDense = keys.length === length && (length === 0 || keys[length - 1] === String(length - 1));
    if (isDense) {
      record.push('DenseArray');
      this.#addItems(array, record);
    } else {
      record.push('Array', length);
      this.#addProperties(array, keys, record);
    }
  }

  #describeError(error, record) {
    const message = Object.getOwnPropertyDescriptor(error, 'message');
    const cause = Object.getOwnPropertyDescriptor(error, 'cause');
    record.push('Error', String(error.name), 'stack', stackOf(error));
    if (message && 'value' in message) record.push('message', `${message.value}`);
    if (cause && 'value' in cause) record.push('cause', this.pack(cause.value));
  }

  #addItems(items, record) {
    for (let index = 0, { length } = items; index < length; index++) record.push(this.pack(items[index]));
  }

  #addProperties(object, keys, record) {
    // A getter may delete a later property.
    for (const key of keys) if (Object.hasOwn(object, key)) record.push(key, this.pack(object[key]));
  }
}

module.exports = { Packer };
