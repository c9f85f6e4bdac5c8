// `stream/consumers`: all of a stream or an async iterable as one value.

const { Buffer } = require('../buffer');
const { notSupported } = require('../internal/errors');
const { asBuffer } = require('./side');

function toBytes(chunk) {
  if (ArrayBuffer.isView(chunk)) return asBuffer(chunk);
  return Buffer.from(chunk instanceof ArrayBuffer ? chunk : String(chunk));
}

/** @type {(stream: AsyncIterable<any>) => Promise<Uint8Array>} */
async function bytes(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(toBytes(chunk));
  return new Uint8Array(Buffer.concat(chunks));
}

/** @type {(stream: AsyncIterable<any>) => Promise<ArrayBufferLike>} */
async function arrayBuffer(stream) {
  return (await bytes(stream)).buffer;
}

/** @type {(stream: AsyncIterable<any>) => Promise<any>} */
async function buffer(stream) {
  return Buffer.from(await arrayBuffer(stream));
}

/** @type {(stream: AsyncIterable<any>) => Promise<string>} */
async function text(stream) {
  const decoder = new (require('../internal/text_coding').TextDecoder)();
  let result = '';
  for await (const chunk of stream) {
    result += typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
  }
  return result + decoder.decode();
}

/** @type {(stream: AsyncIterable<any>) => Promise<any>} */
async function json(stream) {
  return JSON.parse(await text(stream));
}

/** @type {() => Promise<never>} */
async function blob() {
  throw notSupported('Blob');
}

module.exports = { arrayBuffer, blob, buffer, bytes, json, text };
