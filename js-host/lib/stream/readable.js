// Readable: the public face of a readable side.

const { Stream, defineMembers, inherit, initialize, lifecycleMembers } = require('./base');
const errors = require('./errors');
const { ReadSide } = require('./read_side');

/** @type {(stream: any, life: any, options: Record<string, any>, prefix?: 'readable') => void} */
function addReadSide(stream, life, options, prefix) {
  life.reader = stream._readableState = new ReadSide(stream, life, options, prefix);
  if (options.encoding) life.reader.setEncoding(options.encoding);
}

/** @type {any} */
const Readable = function Readable(options) {
  if (!(this instanceof Readable)) return new /** @type {any} */ (Readable)(options);
  initialize(this, options ?? {}, ['read'], (life) => addReadSide(this, life, options ?? {}));
};
inherit(Readable, Stream);
Object.assign(Readable, {
  fromWeb: (stream, options) => Readable.from(stream, { objectMode: false, ...options }),
  toWeb: (stream) => /** @type {any} */ (require('./web')).toWeb(stream),
});

defineMembers(Readable, lifecycleMembers, {
  /** @type {(size: number) => void} */
  _read() {
    throw errors.notImplemented('_read');
  },

  /** @type {(chunk: any, encoding?: string) => boolean} */
  push(chunk, encoding) {
    return this._readableState.push(chunk, encoding);
  },

  /** @type {(chunk: any, encoding?: string) => boolean} */
  unshift(chunk, encoding) {
    return this._readableState.unshift(chunk, encoding);
  },

  /** @type {(size?: number) => any} */
  read(size) {
    return this._readableState.read(size);
  },

  /** @type {(encoding: string) => any} */
  setEncoding(encoding) {
    this._readableState.setEncoding(encoding);
    return this;
  },

  /** @type {() => any} */
  pause() {
    this._readableState.pause();
    return this;
  },

  /** @type {() => any} */
  resume() {
    this._readableState.resume();
    return this;
  },

  /** @type {() => boolean} */
  isPaused() {
    return this._readableState.lastRequest === 'pause' || this._readableState.flowing === false;
  },

  /** @type {(destination: any, options?: { end?: boolean }) => any} */
  pipe(destination, options) {
    require('./pipe').pipe(this, destination, options);
    return destination;
  },

  /** @type {(destination?: any) => any} */
  unpipe(destination) {
    require('./pipe').unpipe(this, destination);
    return this;
  },

  /** @type {(name: string | symbol, listener: Function) => any} */
  on(name, listener) {
    Stream.prototype.on.call(this, name, listener);
    if (name === 'data') this._readableState.dataListenerAdded();
    else if (name === 'readable') this._readableState.readableListenerAdded();
    return this;
  },

  /** @type {(name: string | symbol, listener: Function) => any} */
  removeListener(name, listener) {
    Stream.prototype.removeListener.call(this, name, listener);
    if (name === 'readable') this._readableState.readableListenerRemoved();
    else if (name === 'data' && this.listenerCount('data') === 0) this._readableState.hasDataListener = false;
    return this;
  },

  /** @type {(...only: [name?: string | symbol]) => any} */
  removeAllListeners(...only) {
    Stream.prototype.removeAllListeners.apply(this, only);
    if (only[0] === 'readable' || only[0] === undefined) this._readableState.readableListenerRemoved();
    return this;
  },

  /** @type {(source: any) => any} */
  wrap(source) {
    return require('./legacy').wrap(this, source);
  },

  /** @type {(options?: { destroyOnReturn?: boolean }) => AsyncGenerator<any>} */
  iterator(options) {
    return require('./iterate').iterate(this, options);
  },

  [Symbol.asyncIterator]() {
    return require('./iterate').iterate(this);
  },

  /** @type {(stream: any, options?: { signal?: any }) => any} */
  compose(stream, options) {
    return require('./compose').composeOnto(this, stream, options);
  },

  get readable() {
    const side = this._readableState;
    return Boolean(side?.isEnabled) && !side.endEmitted && !side.life.destroyed && !side.life.errorEmitted;
  },
  set readable(isEnabled) {
    if (this._readableState) this._readableState.isEnabled = Boolean(isEnabled);
  },
  get readableAborted() {
    const side = this._readableState;
    return side.isEnabled && !side.life.isHealthy && !side.endEmitted;
  },
  get readableBuffer() {
    return this._readableState?.chunks.toArray();
  },
  get readableDidRead() {
    return this._readableState.hasEmittedData;
  },
  get readableEncoding() {
    return this._readableState?.encoding ?? null;
  },
  get readableEnded() {
    return this._readableState?.endEmitted ?? false;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(flowing) {
    if (this._readableState) this._readableState.flowing = flowing;
  },
  get readableHighWaterMark() {
    return this._readableState.highWaterMark;
  },
  get readableLength() {
    return this._readableState.length;
  },
  get readableObjectMode() {
    return this._readableState?.objectMode ?? false;
  },
});
Object.assign(Readable.prototype, { addListener: Readable.prototype.on, off: Readable.prototype.removeListener });

for (const name of ['drop', 'filter', 'flatMap', 'map', 'take']) {
  Readable.prototype[name] = function (...args) {
    return Readable.from(require('./operators')[name](this, ...args));
  };
}
for (const name of ['every', 'find', 'forEach', 'reduce', 'some', 'toArray']) {
  Readable.prototype[name] = function (...args) {
    return require('./operators')[name](this, ...args);
  };
}

/** @type {(iterable: any, options?: object) => any} */
Readable.from = (iterable, options) => require('./from').from(Readable, iterable, options);

/** @type {(source: any, options?: object) => any} */
Readable.wrap = (source, options) => require('./legacy').wrapInNew(source, options);

module.exports = { Readable, addReadSide };
