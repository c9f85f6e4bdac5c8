// Stream, the base of all streams, and the members and set-up that Readable and Writable share.

const EventEmitter = require('../events');
const { AbortError, notSupported } = require('../internal/errors');
const { LIFE, Lifecycle, revive } = require('./lifecycle');

/**
 * The constructors are functions rather than classes, so that `Readable.call(this)` works.
 * @type {(Child: Function, Parent: Function) => void}
 */
function inherit(Child, Parent) {
  Object.setPrototypeOf(Child, Parent);
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
}

/**
 * Copies methods, which stay enumerable, and accessors, which do not.
 * @type {(Class: Function, ...sources: (object & ThisType<any>)[]) => void}
 */
function defineMembers(Class, ...sources) {
  for (const source of sources) {
    for (const key of Reflect.ownKeys(source)) {
      const member = Object.getOwnPropertyDescriptor(source, key);
      Object.defineProperty(Class.prototype, key, { ...member, enumerable: !member.get });
    }
  }
}

/** @type {(Class: any) => void} */
function refuseWebStreams(Class) {
  for (const name of ['fromWeb', 'toWeb']) {
    Class[name] = () => {
      throw notSupported(`stream.${Class.name}.${name}`);
    };
  }
}

/** @type {any} */
const Stream = function Stream(options) {
  EventEmitter.call(this, options);
};
inherit(Stream, EventEmitter);

/** @type {(destination: any, options?: { end?: boolean }) => any} */
Stream.prototype.pipe = function pipe(destination, options) {
  return require('./legacy').pipe(this, destination, options);
};

/**
 * The body of a constructor.
 * @param {any} stream
 * @param {Record<string, any>} options
 * @param {string[]} hooks The options that stand for methods: `read` for `_read`.
 * @param {(life: InstanceType<typeof Lifecycle>) => void} addSides
 */
function initialize(stream, options, hooks, addSides) {
  const life = new Lifecycle(stream, options);
  // An old-style duplex runs both Readable and Writable on one object.
  if (!Object.hasOwn(stream, LIFE)) Object.defineProperty(stream, LIFE, { value: life });
  addSides(stream[LIFE]);
  adoptHooks(stream, options, [...hooks, 'destroy', 'construct']);
  Stream.call(stream, options);
  if (options.signal) require('./finished').addAbortSignal(options.signal, stream);
  if (stream[LIFE].constructed) stream[LIFE].construct();
}

/** @type {(stream: any, options: Record<string, any>, hooks: string[]) => void} */
function adoptHooks(stream, options, hooks) {
  for (const hook of hooks) {
    if (typeof options[hook] === 'function') stream[`_${hook}`] = options[hook];
  }
}

/** @type {Record<string | symbol, any> & ThisType<any>} */
const lifecycleMembers = {
  /** @type {(error?: unknown, callback?: (error?: unknown) => void) => any} */
  destroy(error, callback) {
    this[LIFE].destroy(error, callback);
    return this;
  },

  /** @type {(error: unknown, callback: (error?: unknown) => void) => void} */
  _destroy(error, callback) {
    callback(error);
  },

  [revive]() {
    this[LIFE].revive();
  },

  [EventEmitter.captureRejectionSymbol](error) {
    this.destroy(error);
  },

  async [Symbol.asyncDispose]() {
    const { reader, writer } = this[LIFE];
    const cause = (reader ? reader.endEmitted : writer.finished) ? null : new AbortError();
    const isExpected = (error) => (reader ? error === cause : error.name === 'AbortError');
    if (!this.destroyed) this.destroy(cause);
    await new Promise((resolve, reject) => {
      require('./finished').finished(this, (error) => (!error || isExpected(error) ? resolve(null) : reject(error)));
    });
  },

  get closed() {
    return this[LIFE]?.closed ?? false;
  },
  get errored() {
    return this[LIFE]?.errored ?? null;
  },
  get destroyed() {
    return this[LIFE]?.destroyed ?? false;
  },
  set destroyed(destroyed) {
    if (this[LIFE]) this[LIFE].destroyed = Boolean(destroyed);
  },
};

module.exports = { Stream, adoptHooks, defineMembers, inherit, initialize, lifecycleMembers, refuseWebStreams };
