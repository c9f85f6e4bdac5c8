// The construction, failure and destruction of a stream, which both sides of a duplex share.

const errors = require('./errors');

/** @type {any} The key of a stream's Lifecycle. */
const LIFE = Symbol('lifecycle');
/** @type {any} `stream[revive]()` undoes `destroy`, and lets a stream that has ended be read and written again. */
const revive = Symbol('revive');

class Lifecycle {
  /** @type {InstanceType<typeof import('./read_side').ReadSide> | undefined} */
  reader;
  /** @type {InstanceType<typeof import('./write_side').WriteSide> | undefined} */
  writer;
  constructed = true;
  destroyed = false;
  /** Whether `_destroy` has called back. */
  closed = false;
  closeEmitted = false;
  /** @type {any} */
  errored = null;
  errorEmitted = false;
  /** A destruction that waits for `_construct`. */
  #postponed;
  #stream;

  /** @param {any} stream @param {Record<string, any>} options */
  constructor(stream, options) {
    this.#stream = stream;
    this.autoDestroy = options.autoDestroy !== false;
    this.emitClose = options.emitClose !== false;
  }

  /** Neither destroyed nor failed. */
  get isHealthy() {
    return !this.destroyed && !this.errored;
  }

  /** Whether 'error' or 'close' is out, after which no data or end may be announced. */
  get isSilenced() {
    return this.errorEmitted || this.closeEmitted;
  }

  /** @type {() => void} */
  construct() {
    if (typeof this.#stream._construct !== 'function') return;
    this.constructed = false;
    const done = (error) => process.nextTick(() => this.#afterConstruct(error));
    process.nextTick(() => {
      try {
        this.#stream._construct(done);
      } catch (error) {
        done(error);
      }
    });
  }

  #afterConstruct(error) {
    if (this.constructed) {
      this.fail(error ?? errors.multipleCallback());
      return;
    }
    this.constructed = true;
    if (this.destroyed) {
      this.#postponed?.(error);
    } else if (error) {
      this.fail(error, true);
    } else {
      this.reader?.start();
      this.writer?.start();
    }
  }

  /**
   * Keeps the first error.
   * @type {(error: unknown) => void}
   */
  noteError(error) {
    if (error) this.errored ||= error;
  }

  /**
   * Destroys the stream or, without `autoDestroy`, only emits the error.
   * @type {(error: unknown, emitsLater?: boolean) => void}
   */
  fail(error, emitsLater = false) {
    if (this.destroyed) return;
    if (this.autoDestroy) {
      this.#stream.destroy(error);
    } else if (error) {
      this.noteError(error);
      if (emitsLater) process.nextTick(() => this.#emitError(error));
      else this.#emitError(error);
    }
  }

  #emitError(error) {
    if (this.errorEmitted) return;
    this.errorEmitted = true;
    this.#stream.emit('error', error);
  }

  /** @type {(error?: unknown, callback?: (error?: unknown) => void) => void} */
  destroy(error, callback) {
    const done = typeof callback === 'function' ? callback : undefined;
    if (this.destroyed) {
      done?.();
      return;
    }
    this.writer?.cancelSoon();
    this.noteError(error);
    this.destroyed = true;
    if (this.constructed) this.#tearDown(error, done);
    else this.#postponed = (constructError) => this.#tearDown(errors.combined(constructError, error), done);
  }

  #tearDown(cause, callback) {
    let isDone = false;
    const done = (error) => {
      if (isDone) return;
      isDone = true;
      this.noteError(error);
      this.closed = true;
      callback?.(error);
      process.nextTick(() => {
        if (error) this.#emitError(error);
        // It may have been revived since.
        this.closeEmitted = this.closed;
        if (this.emitClose) this.#stream.emit('close');
      });
    };
    try {
      this.#stream._destroy(cause || null, done);
    } catch (error) {
      done(error);
    }
  }

  /** @type {() => void} */
  revive() {
    this.constructed = true;
    this.destroyed = this.closed = this.closeEmitted = this.errorEmitted = false;
    this.errored = null;
    this.reader?.reset();
    this.writer?.reset();
  }
}

module.exports = { LIFE, Lifecycle, revive };
