// The readable side of a stream: when to ask the source for more, and when to tell the consumer.

const { Buffer } = require('../buffer');
const { outOfRange } = require('../internal/errors');
const errors = require('./errors');
const { ReadBuffer } = require('./read_buffer');
const { asBuffer } = require('./side');

const MAX_READ_SIZE = 2 ** 30;

function powerOfTwoFor(size) {
  if (size > MAX_READ_SIZE) throw outOfRange('size', '<= 1GiB', size);
  return 2 ** (32 - Math.clz32(size - 1));
}

class ReadSide extends ReadBuffer {
  /** Null until there is a consumer. @type {boolean | null} */
  flowing = null;
  /** Whether the source has pushed null. */
  ended = false;
  endEmitted = false;
  /** Whether a call of `_read` is still to be answered by a push. */
  reading = false;
  /** True before the first `_read` and during each, when a push must not reach the consumer at once. */
  defersPushes = true;
  hasEmittedData = false;
  hasDataListener = false;
  hasReadableListener = false;
  /** Which of the two was called last. @type {'pause' | 'resume' | undefined} */
  lastRequest;
  /** @type {any[]} */
  pipes = [];
  /** Whether it has ever had two destinations at once. */
  hasFannedOut = false;
  /** The destinations that have to drain before the flow goes on. @type {Set<any> | undefined} */
  congested;
  /** Whether the consumer found too little, and so waits for 'readable'. */
  #isStarved = false;
  #isAnnounced = false;
  #isRefillScheduled = false;
  #isResumeScheduled = false;

  /** Called once `_construct` is done. @type {() => void} */
  start() {
    if (this.#isStarved) this.#refillSoon();
  }

  /** @type {() => void} */
  reset() {
    this.reading = false;
    this.ended = this.endEmitted = !this.isEnabled;
  }

  /** @type {(chunk: any, encoding?: string) => boolean} */
  push(chunk, encoding) {
    if (chunk === null) return this.#end();
    let data = chunk;
    let isDecoded = Boolean(encoding);
    if (!this.objectMode) {
      const isText = typeof chunk === 'string';
      if (!this.#accepts(chunk)) return false;
      isDecoded = isText && (encoding || this.defaultEncoding) === this.encoding;
      if (!isText) data &&= asBuffer(chunk);
      else if (!isDecoded) data = Buffer.from(chunk, encoding || this.defaultEncoding);
    }
    if (this.#isSomething(data)) {
      if (this.ended) this.life.fail(errors.pushAfterEof());
      if (this.ended || !this.life.isHealthy) return false;
      if (this.decoder && !isDecoded) data = this.decoder.write(data);
    }
    this.reading = false;
    if (this.#isSomething(data)) this.#deliver(data, false);
    this.#refillSoon();
    return !this.ended && this.hasRoom;
  }

  /** @type {(chunk: any, encoding?: string) => boolean} */
  unshift(chunk, encoding) {
    if (chunk === null) return this.#end();
    let data = chunk;
    if (!this.objectMode) {
      if (!this.#accepts(chunk)) return false;
      if (typeof chunk !== 'string') {
        data &&= asBuffer(chunk);
      } else if ((encoding || this.defaultEncoding) !== this.encoding) {
        data = Buffer.from(chunk, encoding || this.defaultEncoding);
        if (this.encoding) data = data.toString(this.encoding);
      }
    }
    if (this.#isSomething(data)) {
      if (this.endEmitted) this.life.fail(errors.unshiftAfterEnd());
      if (this.endEmitted || !this.life.isHealthy) return false;
      this.#deliver(data, true);
      this.#refillSoon();
    }
    return !this.ended && this.hasRoom;
  }

  #accepts(chunk) {
    if (typeof chunk === 'string' || chunk === undefined || ArrayBuffer.isView(chunk)) return true;
    this.life.fail(errors.invalidChunk(chunk));
    return false;
  }

  #isSomething(chunk) {
    return this.objectMode || chunk?.length > 0;
  }

  #deliver(chunk, atFront) {
    if (this.flowing && this.hasDataListener && this.length === 0 && !this.defersPushes) {
      this.congested?.clear();
      this.#emitData(chunk);
      return;
    }
    this.store(chunk, atFront);
    if (this.#isStarved) this.#announceSoon();
  }

  #emitData(chunk) {
    this.hasEmittedData = true;
    this.stream.emit('data', chunk);
  }

  #end() {
    this.reading = false;
    if (this.ended) return false;
    const rest = this.decoder?.end();
    if (rest) this.store(rest);
    this.ended = true;
    if (this.defersPushes) {
      this.#announceSoon();
    } else {
      this.#isStarved = false;
      this.#isAnnounced = true;
      this.#announce();
    }
    return false;
  }

  /** @type {(size?: any) => any} */
  read(size) {
    const wanted = size === undefined || Number.isInteger(size) ? (size ?? NaN) : Number.parseInt(size, 10);
    if (wanted > this.highWaterMark) this.highWaterMark = powerOfTwoFor(wanted);
    if (wanted !== 0) this.#isAnnounced = false;
    const isPoll = wanted === 0 && this.#isStarved && (this.ended || !this.hasRoom);
    let count = this.#available(wanted);
    if (isPoll || (count === 0 && this.ended)) {
      if (this.ended && this.length === 0) this.#emitEndSoon();
      else if (isPoll) this.#announceSoon();
      return null;
    }
    const runsLow = this.#isStarved || this.length === 0 || this.length - count < this.highWaterMark;
    if (runsLow && this.#askSource()) count = this.#available(wanted);
    // `_read` may have led to another read, which has taken some of the buffer.
    return this.#handOut(Math.min(count, this.length), wanted);
  }

  /** How much a read gets at present. NaN asks for whatever there is. */
  #available(wanted) {
    if (wanted <= 0 || this.length === 0) return 0;
    if (this.objectMode) return 1;
    if (Number.isNaN(wanted)) return this.flowing ? this.chunks.peek().length : this.length;
    if (wanted <= this.length) return wanted;
    return this.ended ? this.length : 0;
  }

  /** True if the source answered at once. */
  #askSource() {
    if (this.ended || this.reading || !this.life.isHealthy || !this.life.constructed) return false;
    this.reading = this.defersPushes = true;
    if (this.length === 0) this.#isStarved = true;
    try {
      this.stream._read(this.highWaterMark);
    } catch (error) {
      this.life.fail(error);
    }
    this.defersPushes = false;
    return !this.reading;
  }

  #handOut(count, wanted) {
    const chunk = count > 0 ? this.take(count) : null;
    if (chunk !== null) this.congested?.clear();
    else if (this.length <= this.highWaterMark) this.#isStarved = true;
    if (this.length === 0) {
      if (!this.ended) this.#isStarved = true;
      else if (wanted !== (chunk === null ? 0 : count)) this.#emitEndSoon();
    }
    if (chunk !== null && !this.life.isSilenced) this.#emitData(chunk);
    return chunk;
  }

  #announceSoon() {
    this.#isStarved = false;
    if (this.#isAnnounced) return;
    this.#isAnnounced = true;
    process.nextTick(() => this.#announce());
  }

  #announce() {
    if (this.life.isHealthy && (this.length > 0 || this.ended)) {
      this.stream.emit('readable');
      this.#isAnnounced = false;
    }
    if (!this.flowing && !this.ended && this.length <= this.highWaterMark) this.#isStarved = true;
    this.#flow();
  }

  #flow() {
    while (this.flowing && this.stream.read() !== null);
  }

  #refillSoon() {
    if (this.#isRefillScheduled || this.reading || !this.life.constructed) return;
    this.#isRefillScheduled = true;
    process.nextTick(() => {
      while (!this.ended && !this.reading && (this.length < this.highWaterMark || (this.flowing && !this.length))) {
        const before = this.length;
        this.stream.read(0);
        if (this.length === before) break;
      }
      this.#isRefillScheduled = false;
    });
  }

  #emitEndSoon() {
    if (!this.endEmitted) process.nextTick(() => this.#emitEnd());
  }

  #emitEnd() {
    const { stream, life } = this;
    if (this.endEmitted || this.length > 0 || life.errored || life.closeEmitted) return;
    this.endEmitted = true;
    stream.emit('end');
    if (stream.writable && stream.allowHalfOpen === false) {
      process.nextTick(() => stream.writable && !stream.writableEnded && !stream.destroyed && stream.end());
    } else if (life.autoDestroy && (!life.writer?.isEnabled || life.writer.finished)) {
      stream.destroy();
    }
  }

  /** @type {() => void} */
  pause() {
    if (this.life.destroyed) return;
    if (this.flowing !== false) {
      this.flowing = false;
      this.stream.emit('pause');
    }
    this.lastRequest = 'pause';
  }

  /** @type {() => void} */
  resume() {
    if (this.life.destroyed) return;
    this.lastRequest = 'resume';
    if (this.flowing) return;
    this.flowing = !this.hasReadableListener;
    if (this.#isResumeScheduled) return;
    this.#isResumeScheduled = true;
    process.nextTick(() => {
      if (!this.reading) this.stream.read(0);
      this.#isResumeScheduled = false;
      this.stream.emit('resume');
      this.#flow();
      if (this.flowing && !this.reading) this.stream.read(0);
    });
  }

  /** @type {() => void} */
  dataListenerAdded() {
    this.hasDataListener = true;
    this.hasReadableListener ||= this.stream.listenerCount('readable') > 0;
    if (this.flowing !== false) this.stream.resume();
  }

  /** @type {() => void} */
  readableListenerAdded() {
    if (this.endEmitted || this.hasReadableListener) return;
    this.hasReadableListener = this.#isStarved = true;
    this.flowing = this.#isAnnounced = false;
    if (this.length > 0) this.#announceSoon();
    else if (!this.reading) process.nextTick(() => this.stream.read(0));
  }

  /** The mode changes a tick later, so that `once('readable')` can be renewed without a flow in between. */
  readableListenerRemoved() {
    process.nextTick(() => {
      this.hasReadableListener = this.stream.listenerCount('readable') > 0;
      if (this.#isResumeScheduled && this.lastRequest === 'resume') this.flowing = true;
      else if (this.hasDataListener) this.stream.resume();
      else if (!this.hasReadableListener) this.flowing = null;
    });
  }
}

module.exports = { ReadSide };
