// Named channels on which packages publish what they do. The host's own modules publish nothing.

const check = require('./internal/check');

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();
const TRACING_EVENTS = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

class Channel {
  #subscribers = [];
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
  }

  /** @type {boolean} */
  get hasSubscribers() {
    return this.#subscribers.length + this.#stores.size > 0;
  }

  /** @type {(subscriber: Function) => void} */
  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, check.func(subscriber, 'subscription')];
  }

  /** @type {(subscriber: Function) => boolean} */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  /** @type {(message: unknown) => void} */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        process.nextTick(() => {
          throw error;
        });
      }
    }
  }

  /** @type {(storage: object, transform?: Function) => void} */
  bindStore(storage, transform = (message) => message) {
    this.#stores.set(storage, transform);
  }

  /** @type {(storage: object) => boolean} */
  unbindStore(storage) {
    return this.#stores.delete(storage);
  }

  /** @type {(message: unknown, fn: Function, self?: unknown, ...args: unknown[]) => any} */
  runStores(message, fn, self, ...args) {
    const innermost = () => {
      this.publish(message);
      return Reflect.apply(fn, self, args);
    };
    return [...this.#stores].reduce(
      (inner, [storage, transform]) =>
        () =>
          storage.run(transform(message), inner),
      innermost,
    )();
  }
}

/** @type {(name: string | symbol) => Channel} */
function channel(name) {
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name);
}

/** @type {(source: string | Record<string, Channel>) => Record<string, any>} */
function tracingChannel(source) {
  const own = Object.fromEntries(
    TRACING_EVENTS.map((event) => [event, source[event] ?? channel(`tracing:${source}:${event}`)]),
  );
  const isHeard = () => Object.values(own).some((it) => it.hasSubscribers);
  const fail = (context, error) => own.error.publish(Object.assign(context, { error }));
  const trace = (context, call) =>
    own.start.runStores(context, () => {
      try {
        return call();
      } catch (error) {
        fail(context, error);
        throw error;
      } finally {
        own.end.publish(context);
      }
    });
  const resumed = (context, call) =>
    own.asyncStart.runStores(context, () => {
      try {
        return call();
      } finally {
        own.asyncEnd.publish(context);
      }
    });
  return {
    ...own,
    get hasSubscribers() {
      return isHeard();
    },
    subscribe: (handlers) =>
      TRACING_EVENTS.forEach((event) => handlers[event] && own[event].subscribe(handlers[event])),
    unsubscribe: (handlers) =>
      !TRACING_EVENTS.map((event) => !handlers[event] || own[event].unsubscribe(handlers[event])).includes(false),
    traceSync: (fn, context = Object.create(null), self, ...args) =>
      isHeard() ? trace(context, () => (context.result = fn.apply(self, args))) : fn.apply(self, args),
    tracePromise(fn, context = Object.create(null), self, ...args) {
      if (!isHeard()) return fn.apply(self, args);
      const fulfilled = (result) => resumed(Object.assign(context, { result }), () => result);
      const rejected = (error) => (fail(context, error), resumed(context, () => Promise.reject(error)));
      return trace(context, () => Promise.resolve(fn.apply(self, args)).then(fulfilled, rejected));
    },
    traceCallback(fn, position = -1, context = Object.create(null), self, ...args) {
      if (!isHeard()) return fn.apply(self, args);
      const callback = check.func(args.at(position), 'callback');
      const traced = function (error, ...results) {
        if (error) fail(context, error);
        else context.result = results[0];
        return resumed(context, () => callback.call(this, error, ...results));
      };
      return trace(context, () => fn.apply(self, args.with(position, traced)));
    },
  };
}

module.exports = {
  Channel,
  channel,
  /** @type {(name: string | symbol) => boolean} */
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  /** @type {(name: string | symbol, subscriber: Function) => void} */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  tracingChannel,
  /** @type {(name: string | symbol, subscriber: Function) => boolean} */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
