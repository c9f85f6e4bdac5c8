// The writable side of a stream: its queue of writes, their callbacks, and the way to 'finish'.

const { Buffer } = require('../buffer');
const errors = require('./errors');
const { Queue } = require('../internal/queue');
const { Side, asBuffer, checkEncoding } = require('./side');

/** @typedef {(error?: unknown) => void} Callback */

class WriteSide extends Side {
  /** Whether `end` has been called. */
  ending = false;
  /** Whether that call has returned. */
  ended = false;
  finished = false;
  needDrain = false;
  corked = 0;
  decodeStrings = true;
  /** The writes that wait for their turn. */
  waiting = new Queue();
  /** How many writes, and steps towards 'finish', are still to be reported. */
  unreported = 0;
  /** The write that `_write` or `_writev` has now. @type {{ size: number, callback?: Callback } | null} */
  #current = null;
  /** Whether `_write`, `_writev` or `_final` is on the stack. */
  #isInHook = false;
  #isFlushing = false;
  #isReportScheduled = false;
  /** Writes that were done at once and have the same callback share one tick. */
  #sharedReport = null;
  /** @type {'open' | 'finalizing' | 'finalized'} */
  #stage = 'open';
  /** @type {Callback[]} */
  #endCallbacks = [];
  #onWritten = (error) => this.#written(error);

  /** Called once `_construct` is done. @type {() => void} */
  start() {
    this.#flush();
    this.#tryFinish(false);
  }

  /** @type {() => void} */
  reset() {
    this.#stage = 'open';
    this.ending = this.ended = this.finished = !this.isEnabled;
  }

  /**
   * Gives the error if the write is refused, and otherwise whether there is room for more.
   * @type {(chunk: any, encoding: any, callback?: Callback) => boolean | Error}
   */
  write(chunk, encoding, callback) {
    const request = this.#request(chunk, encoding, callback);
    const { life } = this;
    if (this.ending || life.destroyed) {
      const error = this.ending ? errors.writeAfterEnd() : errors.destroyed('write');
      if (callback) process.nextTick(callback, error);
      life.fail(error, true);
      return error;
    }
    this.unreported++;
    this.length += this.sizeOf(request.chunk);
    if (this.#current || this.corked > 0 || life.errored || !life.constructed) this.waiting.push(request);
    else this.#send(request);
    if (this.hasRoom) return life.isHealthy;
    this.needDrain = true;
    return false;
  }

  #request(chunk, encoding, callback) {
    if (chunk === null) throw errors.nullValue();
    if (this.objectMode) return { chunk, encoding, callback };
    if (encoding && encoding !== 'buffer') checkEncoding(encoding);
    if (ArrayBuffer.isView(chunk)) return { chunk: asBuffer(chunk), encoding: 'buffer', callback };
    if (typeof chunk !== 'string') throw errors.invalidChunk(chunk);
    if (!this.decodeStrings) return { chunk, encoding: encoding || this.defaultEncoding, callback };
    return { chunk: Buffer.from(chunk, encoding || this.defaultEncoding), encoding: 'buffer', callback };
  }

  #send({ chunk, encoding, callback }) {
    this.#current = { size: this.sizeOf(chunk), callback };
    this.#isInHook = true;
    if (this.life.destroyed) this.#written(errors.destroyed('write'));
    else this.stream._write(chunk, encoding, this.#onWritten);
    this.#isInHook = false;
  }

  #sendTogether(requests) {
    const callbacks = requests.map((request) => request.callback).filter(Boolean);
    const callEach = (error) => callbacks.forEach((callback) => callback(error));
    this.unreported -= requests.length - 1;
    this.#current = { size: this.length, callback: callbacks.length > 0 ? callEach : undefined };
    this.#isInHook = true;
    this.stream._writev(requests, this.#onWritten);
    this.#isInHook = false;
  }

  #flush() {
    const { waiting, life } = this;
    if (waiting.size === 0 || this.#current || this.#isFlushing) return;
    if (this.corked > 0 || life.destroyed || !life.constructed) return;
    this.#isFlushing = true;
    if (waiting.size > 1 && this.stream._writev) {
      this.#sendTogether(waiting.toArray());
      waiting.takeAll();
    } else {
      while (waiting.size > 0 && !this.#current) this.#send(waiting.shift());
    }
    this.#isFlushing = false;
  }

  #written(error) {
    if (!this.#current) {
      this.life.fail(errors.multipleCallback());
      return;
    }
    const { size, callback } = this.#current;
    const isImmediate = this.#isInHook;
    this.#current = null;
    this.length -= size;
    if (error) {
      this.life.noteError(error);
      if (isImmediate) process.nextTick(() => this.#reportFailure(error, callback));
      else this.#reportFailure(error, callback);
      return;
    }
    this.#flush();
    if (isImmediate) this.#reportSoon(callback);
    else this.#report(callback, 1);
  }

  #reportSoon(callback) {
    if (callback && this.#sharedReport?.callback === callback) {
      this.#sharedReport.count++;
      return;
    }
    // In object mode Node takes a tick even with nothing to report, which shows in when 'finish' comes.
    const takesTick = this.objectMode || (this.needDrain && this.length === 0);
    if (!callback && (this.#isReportScheduled || !takesTick)) {
      this.unreported--;
      this.#tryFinish(true);
      return;
    }
    const report = { callback, count: 1 };
    if (callback) this.#sharedReport = report;
    this.#isReportScheduled = true;
    process.nextTick(() => {
      if (callback) this.#sharedReport = null;
      this.#report(callback, report.count);
    });
  }

  #report(callback, count) {
    this.#isReportScheduled = false;
    if (this.needDrain && this.length === 0 && !this.ending && !this.life.destroyed) {
      this.needDrain = false;
      this.stream.emit('drain');
    }
    for (let done = 0; done < count; done++) {
      this.unreported--;
      callback?.(null);
    }
    if (this.life.destroyed) this.#cancel();
    this.#tryFinish(true);
  }

  #reportFailure(error, callback) {
    this.unreported--;
    callback?.(error);
    this.#cancel();
    this.life.fail(error);
  }

  /** Called as the stream is destroyed. @type {() => void} */
  cancelSoon() {
    if (this.waiting.size > 0 || this.#endCallbacks.length > 0) process.nextTick(() => this.#cancel());
  }

  /** Fails all that waits, though not before the write in progress has been reported. */
  #cancel() {
    if (this.#current) return;
    while (this.waiting.size > 0) {
      const { chunk, callback } = this.waiting.shift();
      this.length -= this.sizeOf(chunk);
      callback?.(this.life.errored ?? errors.destroyed('write'));
    }
    if (this.#endCallbacks.length > 0) this.#reportEnd(this.life.errored ?? errors.destroyed('end'));
  }

  #reportEnd(error) {
    for (const callback of this.#endCallbacks.splice(0)) callback(error);
  }

  /** @type {() => void} */
  uncork() {
    if (this.corked === 0) return;
    this.corked--;
    this.#flush();
  }

  /** @type {(chunk: any, encoding: any, callback?: Callback) => void} */
  end(chunk, encoding, callback) {
    const outcome = chunk === null || chunk === undefined ? true : this.write(chunk, encoding);
    if (this.corked > 0) {
      this.corked = 1;
      this.stream.uncork();
    }
    const refusal = outcome instanceof Error ? outcome : this.#beginEnding();
    if (!callback) return;
    const error = refusal ?? this.life.errored;
    if (error || this.finished) process.nextTick(callback, error);
    else this.#endCallbacks.push(callback);
  }

  /** Gives an error if it is too late. */
  #beginEnding() {
    if (this.ending || this.life.errored) {
      if (this.finished) return errors.alreadyFinished();
      return this.life.destroyed ? errors.destroyed('end') : undefined;
    }
    this.ending = true;
    this.#tryFinish(true);
    this.ended = true;
    return undefined;
  }

  get #canFinish() {
    if (!this.ending || this.finished || this.#current || this.#isFlushing) return false;
    if (this.length > 0 || this.waiting.size > 0) return false;
    return this.life.constructed && this.life.isHealthy && !this.life.isSilenced;
  }

  #tryFinish(isDeferred) {
    if (!this.#canFinish) return;
    if (this.#stage === 'open') this.#finalize();
    if (this.unreported > 0) return;
    this.unreported++;
    const finishIfAble = () => (this.#canFinish ? this.#finish() : this.unreported--);
    if (isDeferred) process.nextTick(finishIfAble);
    else finishIfAble();
  }

  #finalize() {
    if (typeof this.stream._final !== 'function') {
      this.#markFinalized();
      return;
    }
    this.#stage = 'finalizing';
    this.unreported++;
    this.#isInHook = true;
    try {
      this.stream._final((error) => this.#afterFinal(error));
    } catch (error) {
      this.#afterFinal(error);
    }
    this.#isInHook = false;
  }

  #markFinalized() {
    this.#stage = 'finalized';
    this.stream.emit('prefinish');
  }

  #afterFinal(error) {
    if (this.#stage === 'finalized') {
      this.life.fail(error ?? errors.multipleCallback());
      return;
    }
    this.unreported--;
    if (error) {
      this.#reportEnd(error);
      this.life.fail(error, this.#isInHook);
    } else if (this.#canFinish) {
      this.#markFinalized();
      this.unreported++;
      process.nextTick(() => this.#finish());
    }
  }

  #finish() {
    const { stream, life } = this;
    this.unreported--;
    this.finished = true;
    this.#reportEnd(null);
    stream.emit('finish');
    if (life.autoDestroy && (!life.reader?.isEnabled || life.reader.endEmitted)) stream.destroy();
  }
}

module.exports = { WriteSide };
