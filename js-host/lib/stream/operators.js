// The iterator helpers of Readable. Those that give a stream give an async iterable here.

const { AbortController, AbortSignal } = require('../internal/abort');
const check = require('../internal/check');
const { AbortError, coded, outOfRange } = require('../internal/errors');
const { finished } = require('./finished');
const { SKIP, mapConcurrently } = require('./map');

/** @typedef {Record<string, any>} Options */
/** @typedef {(stream: any, fn: Function, options?: Options) => AsyncIterable<any>} Mapping */
/** @typedef {(stream: any, count: number, options?: Options) => AsyncIterable<any>} Slicing */
/** @typedef {(stream: any, fn: Function, options?: Options) => Promise<any>} Search */

function signalOf(options) {
  return check.signal(check.object(options ?? {}, 'options').signal ?? undefined, 'options.signal');
}

function throwIfAborted(signal) {
  if (signal?.aborted) throw new AbortError();
}

function toCount(value) {
  const count = Number(value) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

/** @type {Mapping} */
function map(stream, fn, options) {
  check.func(fn, 'fn');
  const signal = signalOf(options);
  const concurrency = check.integer(Math.floor(options?.concurrency ?? 1), 'options.concurrency', 1);
  const spare = check.integer(Math.floor(options?.highWaterMark ?? concurrency - 1), 'options.highWaterMark', 0);
  return mapConcurrently(stream, fn, AbortSignal.any(signal ? [signal] : []), concurrency, concurrency + spare);
}

/** @type {Mapping} */
function filter(stream, fn, options) {
  check.func(fn, 'fn');
  return map(stream, async (chunk, context) => ((await fn(chunk, context)) ? chunk : SKIP), options);
}

async function* flatten(groups) {
  for await (const group of groups) yield* group;
}

/** @type {Mapping} */
function flatMap(stream, fn, options) {
  return flatten(map(stream, fn, options));
}

async function* slice(stream, start, end, signal) {
  throwIfAborted(signal);
  let index = 0;
  for await (const chunk of stream) {
    throwIfAborted(signal);
    if (index >= start && index < end) yield chunk;
    if (++index >= end) return;
  }
}

/** @type {Slicing} */
function drop(stream, count, options) {
  return slice(stream, toCount(count), Infinity, signalOf(options));
}

/** @type {Slicing} */
function take(stream, count, options) {
  return slice(stream, 0, toCount(count), signalOf(options));
}

/** @type {Search} */
async function some(stream, fn, options) {
  for await (const _ of filter(stream, fn, options)) return true;
  return false;
}

/** @type {Search} */
async function every(stream, fn, options) {
  check.func(fn, 'fn');
  return !(await some(stream, async (chunk, context) => !(await fn(chunk, context)), options));
}

/** @type {Search} */
async function find(stream, fn, options) {
  for await (const chunk of filter(stream, fn, options)) return chunk;
  return undefined;
}

/** @type {Search} */
async function forEach(stream, fn, options) {
  check.func(fn, 'fn');
  async function visit(chunk, context) {
    await fn(chunk, context);
    return SKIP;
  }
  for await (const _ of map(stream, visit, options));
}

/** @type {(stream: any, options?: Options) => Promise<any[]>} */
async function toArray(stream, options) {
  const signal = signalOf(options);
  const chunks = [];
  for await (const chunk of stream) {
    if (signal?.aborted) throw new AbortError(signal);
    chunks.push(chunk);
  }
  return chunks;
}

/** @type {(stream: any, reducer: Function, ...rest: [initial?: any, options?: Options]) => Promise<any>} */
async function reduce(stream, reducer, ...rest) {
  check.func(reducer, 'reducer');
  const signal = signalOf(rest[1]);
  if (signal?.aborted) {
    const error = new AbortError(signal);
    await new Promise((resolve) => finished(stream.destroy(error), resolve));
    throw error;
  }
  const controller = new AbortController();
  const context = { signal: AbortSignal.any(signal ? [controller.signal, signal] : [controller.signal]) };
  let hasResult = rest.length > 0;
  let [result] = rest;
  try {
    for await (const chunk of stream) {
      throwIfAborted(signal);
      result = hasResult ? await reducer(result, chunk, context) : chunk;
      hasResult = true;
    }
  } finally {
    controller.abort();
  }
  if (!hasResult) throw coded(TypeError, 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
  return result;
}

module.exports = { drop, every, filter, find, flatMap, forEach, map, reduce, some, take, toArray };
