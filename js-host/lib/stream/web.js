// `ReadableStream`, since it is the body of a fetched response. The other web streams are left out.

const { absent, coded, notSupported } = require('../internal/errors');
const { describeInterface } = require('../internal/web_interface');

const badState = (message) => coded(TypeError, 'ERR_INVALID_STATE', `Invalid state: ${message}`);

/** The chunks that a source has given, and the reads that wait for one. */
class Channel {
  #source;
  #strategy;
  #chunks = [];
  #size = 0;
  #reads = [];
  #isPulling = true;
  #mustPullAgain = false;
  #isClosing = false;
  isOver = false;
  ended = Promise.withResolvers();
  isDisturbed = false;
  /** @type {any} A fetched body that has arrived whole is aborted too. A listener could outlast the body by far. */
  signal;

  constructor(source, { highWaterMark = source.type ? 0 : 1, size = (chunk) => (source.type ? chunk.byteLength : 1) }) {
    if (source.autoAllocateChunkSize) throw notSupported("The option 'autoAllocateChunkSize'");
    [this.#source, this.#strategy] = [source, { highWaterMark, size }];
    this.ended.promise.catch(() => {});
    const room = () => this.#strategy.highWaterMark - this.#size;
    this.controller = {
      get desiredSize() {
        return room();
      },
      enqueue: (chunk) => this.#enqueue(chunk),
      close: () => this.#close(),
      error: (error) => this.#end(this.ended.reject, error),
    };
    this.#pullAfter(source.start?.(this.controller), true);
  }

  #pullAfter(work, isDue) {
    const resume = () => {
      const again = isDue || this.#mustPullAgain;
      this.#isPulling = this.#mustPullAgain = false;
      if (again) this.#pull();
    };
    Promise.resolve(work).then(resume, this.controller.error);
  }

  #pull() {
    if (this.#isClosing || (this.#reads.length === 0 && this.controller.desiredSize <= 0)) return;
    this.#mustPullAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    this.#pullAfter(
      Promise.try(() => this.#source.pull?.(this.controller)),
      false,
    );
  }

  #enqueue(value) {
    if (this.#isClosing) throw badState('Controller is already closed');
    if (this.#reads.length > 0) this.#reads.shift().resolve({ value, done: false });
    else {
      const size = this.#strategy.size(value);
      this.#chunks.push([value, size]);
      this.#size += size;
    }
    this.#pull();
  }

  #close() {
    if (this.#isClosing) throw badState('Controller is already closed');
    this.#isClosing = true;
    if (this.#chunks.length === 0) this.#end(this.ended.resolve);
  }

  #end(settle, error) {
    if (this.isOver) return;
    [this.#isClosing, this.isOver, this.#chunks] = [true, true, []];
    settle(error);
    for (const read of this.#reads.splice(0)) read.resolve(this.read());
  }

  read() {
    this.isDisturbed = true;
    if (this.signal?.aborted) this.controller.error(this.signal.reason);
    if (this.isOver) return this.ended.promise.then(() => ({ value: undefined, done: true }));
    const read = Promise.withResolvers();
    if (this.#chunks.length === 0) this.#reads.push(read);
    else {
      const [value, size] = this.#chunks.shift();
      this.#size -= size;
      read.resolve({ value, done: false });
      if (this.#isClosing && this.#chunks.length === 0) this.#end(this.ended.resolve);
    }
    this.#pull();
    return read.promise;
  }

  refuseReads() {
    for (const read of this.#reads.splice(0)) read.reject(badState('Releasing reader'));
  }

  async cancel(reason) {
    this.isDisturbed = true;
    if (this.isOver) return this.ended.promise;
    this.#end(this.ended.resolve);
    return void (await this.#source.cancel?.(reason));
  }
}

/** @type {(stream: ReadableStream) => Channel} */
let channelOf;

class ReadableStream {
  #channel;
  #reader;

  /** @param {Record<string, any>} [source] @param {Record<string, any>} [strategy] */
  constructor(source = {}, strategy = {}) {
    this.#channel = new Channel(source, strategy);
  }

  static {
    channelOf = (stream) => stream.#channel;
  }

  /** @type {(iterable: any) => ReadableStream} */
  static from(iterable) {
    const iterator = (iterable[Symbol.asyncIterator] ?? iterable[Symbol.iterator]).call(iterable);
    const pull = async (controller) => {
      const { value, done } = await iterator.next();
      return done ? controller.close() : controller.enqueue(await value);
    };
    return new ReadableStream({ pull, cancel: (reason) => iterator.return?.(reason) }, { highWaterMark: 0 });
  }

  /** @type {boolean} */
  get locked() {
    return this.#reader !== undefined;
  }

  /** @type {(reason?: unknown) => Promise<void>} */
  cancel(reason) {
    return this.locked ? Promise.reject(badState('ReadableStream is locked')) : this.#channel.cancel(reason);
  }

  /** @type {(options?: { mode?: string }) => Record<string, any>} */
  getReader(options) {
    if (options?.mode) throw notSupported('A reader that brings its own buffer');
    if (this.locked) throw badState('ReadableStream is locked');
    const whileHeld = (call) => (reason) =>
      this.#reader === reader ? call(reason) : Promise.reject(badState('The reader is not attached to a stream'));
    const closed = Promise.withResolvers();
    closed.promise.catch(() => {});
    this.#channel.ended.promise.then(closed.resolve, closed.reject);
    const reader = {
      closed: closed.promise,
      read: whileHeld(() => this.#channel.read()),
      cancel: whileHeld((reason) => this.#channel.cancel(reason)),
      releaseLock: () => {
        if (this.#reader !== reader) return;
        this.#reader = undefined;
        closed.reject(badState('Reader released'));
        this.#channel.refuseReads();
      },
    };
    return (this.#reader = reader);
  }

  /** @type {() => [ReadableStream, ReadableStream]} */
  tee() {
    const [reader, open] = [this.getReader(), new Set()];
    const tell = (news) => open.forEach(news);
    const pull = async () => {
      const { value, done } = await reader.read();
      tell((controller) => (done ? (controller.close(), open.delete(controller)) : controller.enqueue(value)));
    };
    reader.closed.catch((error) => tell((controller) => controller.error(error)));
    const branch = (own) =>
      new ReadableStream({
        start: (controller) => void open.add((own = controller)),
        pull,
        cancel: (reason) => open.delete(own) && open.size === 0 && reader.cancel(reason),
      });
    return [branch(), branch()];
  }

  /** @type {(options?: { preventCancel?: boolean }) => AsyncIterableIterator<any>} */
  values({ preventCancel = false } = {}) {
    const reader = this.getReader();
    const next = async () => {
      if (this.#reader !== reader) return { value: undefined, done: true };
      const result = await reader.read().catch((error) => (reader.releaseLock(), Promise.reject(error)));
      if (result.done) reader.releaseLock();
      return result;
    };
    const leave = async (value) => {
      if (!preventCancel && this.#reader === reader) await reader.cancel(value).finally(reader.releaseLock);
      reader.releaseLock();
      return { value, done: true };
    };
    const iterator = { next, return: leave, [Symbol.asyncIterator]: () => iterator };
    return iterator;
  }

  [Symbol.asyncIterator]() {
    return this.values();
  }
}
describeInterface(ReadableStream, ['locked']);
Object.assign(ReadableStream.prototype, absent('ReadableStream', ['pipeThrough', 'pipeTo']));

/** @type {(readable: any, explain?: (error: unknown) => unknown) => ReadableStream} It reads ahead as far as the Node stream does. */
function toWeb(readable, explain = (error) => error) {
  const isBytes = !readable.readableObjectMode && !readable.readableEncoding;
  const isOver = () => channelOf(stream).isOver;
  const start = (controller) => {
    readable.pause().on('data', (chunk) => {
      if (!isOver()) controller.enqueue(isBytes ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) readable.pause();
    });
    const ended = (error) => isOver() || (error ? controller.error(explain(error)) : controller.close());
    require('./finished').finished(readable, { writable: false }, ended);
  };
  const cancel = (reason) => void readable.destroy(reason);
  const strategy = { highWaterMark: readable.readableHighWaterMark, size: (chunk) => (isBytes ? chunk.length : 1) };
  const stream = new ReadableStream({ start, pull: () => void readable.resume(), cancel }, strategy);
  return stream;
}

const LEFT_OUT = ['CompressionStream', 'DecompressionStream', 'TextDecoderStream', 'TransformStream', 'WritableStream'];

module.exports = Object.defineProperties(
  { ReadableStream, ...absent('node:stream/web', LEFT_OUT) },
  { channelOf: { value: channelOf }, toWeb: { value: toWeb } },
);
