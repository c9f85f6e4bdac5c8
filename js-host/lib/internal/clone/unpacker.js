// The second half of a structured clone: from records to objects.

const errorKinds = new Map(
  [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map((Kind) => [Kind.name, Kind]),
);

const define = (object, key, value, enumerable) =>
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });

const setHidden = (object, key, value) => define(object, key, value, false);
const setEntry = (map, key, value) => map.set(key, value);

function setProperty(object, key, value) {
  // Assignment is faster, but would run an inherited setter such as `__proto__`.
  if (key in object) define(object, key, value, true);
  else object[key] = value;
}

class Unpacker {
  #hosts;
  #objects = new Map();

  /** @param {unknown[]} hosts */
  constructor(hosts) {
    this.#hosts = hosts;
  }

  /**
   * @param {any} plain A primitive or a record.
   * @returns {any}
   */
  unpack(plain) {
    if (typeof plain !== 'object' || plain === null) return plain;
    let object = this.#objects.get(plain);
    if (!object) {
      object = this.#create(plain);
      // Known before it is filled, since its contents may lead back to it.
      this.#objects.set(plain, object);
      this.#fill(object, plain);
    }
    return object;
  }

  #create(record) {
    switch (record[0]) {
      case 'Object':
        return {};
      case 'DenseArray':
        return [];
      case 'Array':
        return Object.assign([], { length: record[1] });
      case 'Map':
        return new Map();
      case 'Set':
        return new Set();
      case 'Error':
        return new (errorKinds.get(record[1]) ?? Error)();
      case 'DOMException':
        return setHidden(new DOMException(record[2], record[1]), 'stack', record[3]);
      case 'Date':
        return new Date(record[1]);
      case 'RegExp':
        return new RegExp(record[1], record[2]);
      case 'Box':
        return Object(record[1]);
      case 'Memory':
        return record[1];
      case 'Buffer':
        return require('../../buffer').Buffer.from(record[1]);
      case 'View': {
        const [, kind, memory, byteOffset, length] = record;
        return new globalThis[kind](this.unpack(memory), byteOffset, length);
      }
      case 'Host':
        return this.#hosts[record[1]];
    }
  }

  #fill(object, record) {
    switch (record[0]) {
      case 'Object':
        return this.#fillPairs(object, record, 1, setProperty);
      case 'DenseArray':
        return this.#fillItems(object, record, Array.prototype.push);
      case 'Array':
        return this.#fillPairs(object, record, 2, setProperty);
      case 'Map':
        return this.#fillPairs(object, record, 1, setEntry);
      case 'Set':
        return this.#fillItems(object, record, Set.prototype.add);
      case 'Error':
        return this.#fillPairs(object, record, 2, setHidden);
    }
  }

  #fillItems(object, record, add) {
    for (let index = 1; index < record.length; index++) add.call(object, this.unpack(record[index]));
  }

  #fillPairs(object, record, start, set) {
    for (let index = start; index < record.length; index += 2) {
      set(object, this.unpack(record[index]), this.unpack(record[index + 1]));
    }
  }
}

module.exports = { Unpacker };
