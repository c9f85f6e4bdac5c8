// The serialization 'advanced': the records of a structured clone as a line of JSON. Node cannot read this form.
//
// The line lists the records. In each, what JSON has no word for is a pair of a kind and a text or a place in the list.

const { Buffer } = require('../buffer');
const { Packer } = require('../internal/clone/packer');
const { Unpacker } = require('../internal/clone/unpacker');

/** @type {(value: unknown) => string} */
function stringify(value) {
  const places = new Map();
  const encode = (item) => {
    if (Array.isArray(item)) {
      if (!places.has(item)) places.set(item, places.size);
      return ['record', places.get(item)];
    }
    if (item instanceof SharedArrayBuffer) throw new Error('#<SharedArrayBuffer> could not be cloned.');
    if (item instanceof ArrayBuffer) return ['bytes', Buffer.from(item).toString('base64')];
    if (item === null || typeof item === 'string' || typeof item === 'boolean') return item;
    return [typeof item, Object.is(item, -0) ? '-0' : String(item)];
  };
  try {
    encode([new Packer(new Map(), { keepsBuffers: true }).pack(value)]);
  } catch (error) {
    throw error instanceof DOMException ? new Error(error.message) : error;
  }
  // The keys include those that are added on the way.
  return JSON.stringify(Array.from(places.keys(), (record) => record.map(encode)));
}

/** @type {(line: string) => unknown} */
function parse(line) {
  const records = JSON.parse(line);
  const decoders = {
    record: (place) => records[place],
    bytes: (text) => new Uint8Array(Buffer.from(text, 'base64')).buffer,
    number: Number,
    bigint: BigInt,
    undefined: () => undefined,
  };
  for (const record of records) {
    for (const [index, item] of record.entries()) if (Array.isArray(item)) record[index] = decoders[item[0]](item[1]);
  }
  return new Unpacker([]).unpack(records[0][0]);
}

module.exports = { parse, stringify };
