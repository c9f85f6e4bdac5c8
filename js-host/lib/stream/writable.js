// Writable: the public face of a writable side.

const { Stream, defineMembers, inherit, initialize, lifecycleMembers, refuseWebStreams } = require('./base');
const errors = require('./errors');
const { LIFE } = require('./lifecycle');
const { checkEncoding } = require('./side');
const { WriteSide } = require('./write_side');

const WRITE_HOOKS = ['write', 'writev', 'final'];

const functionOrNothing = (value) => (typeof value === 'function' ? value : undefined);

/** @type {(stream: any, life: any, options: Record<string, any>, prefix?: 'writable') => void} */
function addWriteSide(stream, life, options, prefix) {
  life.writer = stream._writableState = new WriteSide(stream, life, options, prefix);
  life.writer.decodeStrings = options.decodeStrings !== false;
}

/** @type {Record<string, any> & ThisType<any>} */
const writableMembers = {
  /** @type {(chunk: any, encoding: string, callback: (error?: unknown) => void) => void} */
  _write(chunk, encoding, callback) {
    if (!this._writev) throw errors.notImplemented('_write');
    this._writev([{ chunk, encoding }], callback);
  },

  _writev: null,

  /** @type {(chunk: any, encoding?: any, callback?: any) => boolean} */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') return this._writableState.write(chunk, null, encoding) === true;
    return this._writableState.write(chunk, encoding, functionOrNothing(callback)) === true;
  },

  /** @type {(chunk?: any, encoding?: any, callback?: any) => any} */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') this._writableState.end(null, null, chunk);
    else if (typeof encoding === 'function') this._writableState.end(chunk, null, encoding);
    else this._writableState.end(chunk, encoding, functionOrNothing(callback));
    return this;
  },

  /** @type {() => void} */
  cork() {
    this._writableState.corked++;
  },

  /** @type {() => void} */
  uncork() {
    this._writableState.uncork();
  },

  /** @type {(encoding: string) => any} */
  setDefaultEncoding(encoding) {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    this._writableState.defaultEncoding = checkEncoding(name);
    return this;
  },

  get writable() {
    const side = this._writableState;
    return Boolean(side?.isEnabled) && !side.ending && side.life.isHealthy;
  },
  set writable(isEnabled) {
    if (this._writableState) this._writableState.isEnabled = Boolean(isEnabled);
  },
  get writableBuffer() {
    return this._writableState?.waiting.toArray();
  },
  get writableCorked() {
    return this._writableState?.corked ?? 0;
  },
  get writableEnded() {
    return this._writableState?.ending ?? false;
  },
  get writableFinished() {
    return this._writableState?.finished ?? false;
  },
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  },
  get writableLength() {
    return this._writableState?.length;
  },
  get writableNeedDrain() {
    const side = this._writableState;
    return Boolean(side?.needDrain) && !side.ending && !side.life.destroyed;
  },
  get writableObjectMode() {
    return this._writableState?.objectMode ?? false;
  },
};

/** @type {any} */
const Writable = function Writable(options) {
  if (!(this instanceof Writable)) return new /** @type {any} */ (Writable)(options);
  initialize(this, options ?? {}, WRITE_HOOKS, (life) => addWriteSide(this, life, options ?? {}));
};
inherit(Writable, Stream);
refuseWebStreams(Writable);

defineMembers(Writable, lifecycleMembers, writableMembers, {
  /** @type {() => void} */
  pipe() {
    this[LIFE].fail(errors.cannotPipe());
  },

  get writableAborted() {
    const side = this._writableState;
    return side.isEnabled && !side.life.isHealthy && !side.finished;
  },
});

// A duplex inherits from Readable alone, yet counts as a Writable.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(value) {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    return this === Writable && value?._writableState instanceof WriteSide;
  },
});

module.exports = { WRITE_HOOKS, Writable, addWriteSide, writableMembers };
