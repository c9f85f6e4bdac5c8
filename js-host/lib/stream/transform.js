// Transform and PassThrough: duplexes whose output is made from their input.

const { adoptHooks, defineMembers, inherit } = require('./base');
const { Duplex } = require('./duplex');
const errors = require('./errors');

/** The callback of a write, held until the output has been read. */
const HELD_CALLBACK = Symbol('held callback');

function flushAndEnd(stream, callback) {
  const end = (error, data) => {
    if (error) {
      if (callback) callback(error);
      else stream.destroy(error);
      return;
    }
    if (data !== null && data !== undefined) stream.push(data);
    stream.push(null);
    callback?.();
  };
  if (typeof stream._flush === 'function' && !stream.destroyed) stream._flush(end);
  else end();
}

/** A `_final` of the script's own has replaced the one that flushes. */
function flushAfterCustomFinal() {
  if (this._final !== Transform.prototype._final) flushAndEnd(this);
}

/** With no room on the readable side, the writable side buffers nothing either, unless it is told to. */
function withLinkedMarks(options) {
  if ((options?.highWaterMark ?? options?.readableHighWaterMark) !== 0) return options;
  const writableHighWaterMark = options.writableHighWaterMark || 0;
  return { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
}

/** @type {any} */
const Transform = function Transform(options) {
  if (!(this instanceof Transform)) return new /** @type {any} */ (Transform)(options);
  Duplex.call(this, withLinkedMarks(options));
  this._readableState.defersPushes = false;
  adoptHooks(this, options ?? {}, ['transform', 'flush']);
  this.on('prefinish', flushAfterCustomFinal);
};
inherit(Transform, Duplex);

defineMembers(Transform, {
  /** @type {(chunk: any, encoding: string, callback: (error?: unknown, data?: any) => void) => void} */
  _transform() {
    throw errors.notImplemented('_transform');
  },

  _write(chunk, encoding, callback) {
    const { _readableState: output, _writableState: input } = this;
    const lengthBefore = output.length;
    this._transform(chunk, encoding, (error, data) => {
      if (error) {
        callback(error);
        return;
      }
      if (data !== null && data !== undefined) this.push(data);
      if (output.ended) process.nextTick(callback);
      else if (input.ended || output.length === lengthBefore || output.length < output.highWaterMark) callback();
      else this[HELD_CALLBACK] = callback;
    });
  },

  _read() {
    const callback = this[HELD_CALLBACK];
    this[HELD_CALLBACK] = undefined;
    callback?.();
  },

  _final(callback) {
    flushAndEnd(this, callback);
  },
});

/** @type {any} */
const PassThrough = function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new /** @type {any} */ (PassThrough)(options);
  Transform.call(this, options);
};
inherit(PassThrough, Transform);

PassThrough.prototype._transform = (chunk, _encoding, callback) => callback(null, chunk);

module.exports = { PassThrough, Transform };
