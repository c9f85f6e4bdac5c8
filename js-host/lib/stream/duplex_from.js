// `Duplex.from`: a duplex for a stream, a pair of streams, an iterable, a promise or a function.

const { AbortController } = require('../internal/abort');
const { AbortError, invalidArgType } = require('../internal/errors');
const { Duplex } = require('./duplex');
const errors = require('./errors');
const { createFacade } = require('./facade');
const { destroy, finished } = require('./finished');
const { from } = require('./from');
const { hasReadSide, hasWriteSide, isIterable, isStream } = require('./status');

const BODY_KINDS =
  'of type function or an instance of Blob, ReadableStream, WritableStream, Stream, Iterable, ' +
  'AsyncIterable, or Promise or { readable, writable } pair';

function fromStreams(input, output) {
  const tearDown = (error, isSettled) => isSettled || [input, output].forEach((stream) => destroy(stream, error));
  const watchFinish = (onFinish) => input.on('finish', onFinish);
  const { facade, settle } = createFacade({ input, output, tearDown, watchFinish });
  const watch = (stream, other) =>
    finished(stream, (error) => {
      if (error) destroy(other, error);
      settle(error);
    });
  if (facade.writable) watch(input, output);
  if (facade.readable) watch(output, input);
  return facade;
}

/** Calls `fn` with an iterable of what is written, and gives its result and the hooks that do the writing. */
function feed(fn) {
  const controller = new AbortController();
  const { signal } = controller;
  let handover = Promise.withResolvers();

  async function* written() {
    for (;;) {
      const { chunk, isEnd, callback } = await handover.promise;
      process.nextTick(callback);
      if (isEnd) return;
      if (signal.aborted) throw new AbortError(signal);
      handover = Promise.withResolvers();
      yield chunk;
    }
  }

  const hooks = {
    objectMode: true,
    write: (chunk, _encoding, callback) => handover.resolve({ chunk, callback }),
    final: (callback) => handover.resolve({ isEnd: true, callback }),
    destroy(error, callback) {
      controller.abort();
      handover.resolve({ isEnd: true, callback() {} });
      callback(error);
    },
  };
  return { result: fn(written(), { signal }), hooks };
}

function fromAsyncFunction(result, hooks) {
  const requireNoValue = (value) => {
    if (value !== null && value !== undefined) throw errors.invalidReturn('nully', 'body', value);
  };
  const completion = result.then(requireNoValue, (error) => destroy(duplex, error));
  async function complete(callback) {
    try {
      await completion;
      process.nextTick(callback, null);
    } catch (error) {
      process.nextTick(callback, error);
    }
  }
  const duplex = new Duplex({ ...hooks, readable: false, final: (callback) => hooks.final(() => complete(callback)) });
  return duplex;
}

function fromFunction(fn, name) {
  const { result, hooks } = feed(fn);
  if (hasReadSide(result) && hasWriteSide(result)) return result;
  if (isIterable(result)) return from(Duplex, result, hooks);
  if (typeof result?.then === 'function') return fromAsyncFunction(result, hooks);
  throw errors.invalidReturn('Iterable, AsyncIterable or AsyncFunction', name, result);
}

function fromPromise(promise) {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  const onValue = (value) => {
    if (value !== null && value !== undefined) duplex.push(value);
    duplex.push(null);
  };
  promise.then(onValue, (error) => destroy(duplex, error));
  return duplex;
}

/** @type {(body: any, name: string) => any} */
function duplexFrom(body, name) {
  if (hasReadSide(body)) return hasWriteSide(body) ? body : fromStreams(undefined, body);
  if (hasWriteSide(body)) return fromStreams(body, undefined);
  if (isStream(body)) return new Duplex({ readable: false, writable: false });
  if (typeof body === 'function') return fromFunction(body, name);
  if (isIterable(body)) return from(Duplex, body, { writable: false });
  if (typeof body?.readable === 'object' || typeof body?.writable === 'object') {
    const side = (part, hasSide) => (!part || hasSide(part) ? part : duplexFrom(part, name));
    return fromStreams(side(body.writable, hasWriteSide), side(body.readable, hasReadSide));
  }
  if (typeof body?.then === 'function') return fromPromise(body);
  throw invalidArgType(name, BODY_KINDS, body);
}

module.exports = { duplexFrom };
