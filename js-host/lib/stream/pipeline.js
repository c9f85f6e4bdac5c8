// `pipeline`: joins streams, iterables and functions, and tears all of them down if one fails.

const { addAbortListener } = require('../events/helpers');
const check = require('../internal/check');
const { AbortError, invalidArgType, missingArgs } = require('../internal/errors');
const errors = require('./errors');
const { destroy, finished } = require('./finished');
const { iterate } = require('./iterate');
const { pump } = require('./pump');
const status = require('./status');

const { hasReadSide, isIterable, isReadable, isStream } = status;

const isPrematureClose = (error) => error?.code === 'ERR_STREAM_PREMATURE_CLOSE';
const isAsyncIterable = (value) => typeof value?.[Symbol.asyncIterator] === 'function';
const toDuplex = (body) => require('./duplex').Duplex.from(body);

function toIterable(source) {
  if (isIterable(source)) return source;
  if (hasReadSide(source)) return iterate(source);
  throw invalidArgType('val', 'an instance of Readable, Iterable, or AsyncIterable', source);
}

class Pipeline {
  #callback;
  #endsLast;
  #error;
  /** What a last function resolved to. */
  #value;
  /** How many pieces of work have yet to settle. */
  #pending = 0;
  /** For each stream, what destroys it unless it is done. */
  #teardowns = [];
  /** What removes our listeners from a last stream that the caller may go on to read. */
  #releases = [];
  #controller;
  #abortWatch;

  /** @param {{ signal?: any, end?: boolean }} options @param {Function} callback */
  constructor({ signal, end }, callback) {
    this.#callback = callback;
    this.#endsLast = end !== false;
    if (check.signal(signal, 'options.signal')) {
      this.#abortWatch = addAbortListener(signal, () => this.#update(new AbortError(signal), false));
    }
  }

  /** Gives the last stream. */
  join(stages) {
    if (stages.some((stage) => typeof stage === 'function')) {
      this.#controller = new (require('../internal/abort').AbortController)();
    }
    let output;
    for (const [index, stage] of stages.entries()) {
      const isLast = index === stages.length - 1;
      if (isStream(stage)) this.#supervise(stage, stages[index + 1], index === 0, isLast);
      if (index === 0) output = this.#source(stage);
      else if (typeof stage === 'function') output = this.#apply(stage, output, index, isLast);
      else output = this.#connect(output, isStream(stage) ? stage : toDuplex(stage), isLast);
    }
    return output;
  }

  /** Counts a piece of work, and gives the function to call when it settles. */
  #expect() {
    this.#pending++;
    return (error) => this.#update(error, --this.#pending === 0);
  }

  #update(error, isComplete) {
    // A premature close or an abort is often only the result of the real error.
    const yields = !this.#error || isPrematureClose(this.#error) || this.#error.name === 'AbortError';
    if (error && yields) this.#error = error;
    if (!this.#error && !isComplete) return;
    while (this.#teardowns.length > 0) this.#teardowns.shift()(this.#error);
    this.#abortWatch?.[Symbol.dispose]();
    this.#controller?.abort();
    if (!isComplete) return;
    if (!this.#error) for (const release of this.#releases) release();
    process.nextTick(this.#callback, this.#error, this.#value);
  }

  #supervise(stream, next, isFirst, isLast) {
    if (next?.closed || next?.destroyed) throw errors.unableToPipe();
    const staysInUse = isLast && isReadable(stream);
    if (!isLast || this.#endsLast) {
      const release = this.#destroyOnFailure(stream, { readable: !isLast, writable: !isFirst });
      if (staysInUse) this.#releases.push(release);
    }
    const onError = (error) => {
      if (error && error.name !== 'AbortError' && !isPrematureClose(error)) this.#update(error, false);
    };
    stream.on('error', onError);
    if (staysInUse) this.#releases.push(() => stream.removeListener('error', onError));
  }

  #destroyOnFailure(stream, sides) {
    let isDone = false;
    stream.on('close', () => (isDone = true));
    this.#teardowns.push((error) => isDone || destroy(stream, error || errors.destroyed('pipe')));
    return finished(stream, sides, (error) => (isDone = !error));
  }

  #source(stage) {
    if (typeof stage !== 'function') return isIterable(stage) || hasReadSide(stage) ? stage : toDuplex(stage);
    const output = stage({ signal: this.#controller.signal });
    if (!isIterable(output)) throw errors.invalidReturn('Iterable, AsyncIterable or Stream', 'source', output);
    return output;
  }

  #apply(stage, input, index, isLast) {
    const output = stage(toIterable(input), { signal: this.#controller.signal });
    if (isLast) return this.#conclude(output);
    if (!isAsyncIterable(output)) throw errors.invalidReturn('AsyncIterable', `transform[${index - 1}]`, output);
    return output;
  }

  /** A stream for the result of a last function, as a pipeline always gives a stream. */
  #conclude(result) {
    const tail = new (require('./transform').PassThrough)({ objectMode: true });
    if (typeof result?.then === 'function') {
      const settle = this.#expect();
      const onValue = (value) => {
        this.#value = value;
        if (value !== null && value !== undefined) tail.write(value);
        if (this.#endsLast) tail.end();
        process.nextTick(settle);
      };
      result.then(onValue, (error) => {
        tail.destroy(error);
        process.nextTick(settle, error);
      });
    } else if (isAsyncIterable(result)) {
      pump(result, tail, this.#endsLast, this.#expect());
    } else {
      throw errors.invalidReturn('AsyncIterable or Promise', 'destination', result);
    }
    this.#releases.push(this.#destroyOnFailure(tail, { readable: false, writable: true }));
    return tail;
  }

  #connect(input, stream, isLast) {
    const ends = !isLast || this.#endsLast;
    if (hasReadSide(input)) {
      const release = this.#pipe(input, stream, ends);
      if (isLast && isReadable(stream)) this.#releases.push(release);
    } else {
      pump(toIterable(input), stream, ends, this.#expect());
    }
    return stream;
  }

  #pipe(source, destination, ends) {
    const [sourceSettled, destinationSettled] = [this.#expect(), this.#expect()];
    let isEnded = false;
    const end = () => {
      isEnded = true;
      destination.end();
    };
    destination.on('close', () => isEnded || this.#update(errors.prematureClose(), false));
    source.pipe(destination, { end: false });
    if (!ends) destinationSettled();
    else if (status.hasEnded(source)) process.nextTick(end);
    else source.once('end', end);
    finished(source, { readable: true, writable: false }, (error) => {
      // A source that closes after it has pushed its last chunk may still deliver all of them.
      const isComplete = isPrematureClose(error) && source._readableState?.ended && !source.errored;
      if (isComplete) source.once('end', sourceSettled).once('error', sourceSettled);
      else sourceSettled(error);
    });
    return finished(destination, { readable: false, writable: true }, destinationSettled);
  }
}

/**
 * @param {any[]} stages The stages, or an array of them as the only item.
 * @param {{ signal?: any, end?: boolean }} options
 * @param {(error?: any, value?: any) => void} callback
 * @returns {any} The last stream.
 */
function runPipeline(stages, options, callback) {
  const list = stages.length === 1 && Array.isArray(stages[0]) ? stages[0] : stages;
  if (list.length < 2) throw missingArgs('streams');
  return new Pipeline(options, callback).join(list);
}

/** @type {(...stagesAndCallback: any[]) => any} */
function pipeline(...stages) {
  const callback = check.func(stages.pop(), 'streams[stream.length - 1]');
  return runPipeline(stages, {}, callback);
}

module.exports = { pipeline, runPipeline };
