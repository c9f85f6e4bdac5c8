// Watching files.

const { Buffer } = require('../buffer');
const EventEmitter = require('../events');
const check = require('../internal/check');
const { notSupported } = require('../internal/errors');
const { asFailure, fileError } = require('../internal/system_error');
const native = require('../native');
const timers = require('../timers');
const arg = require('./arguments');

class FSWatcher extends EventEmitter {
  #handle;
  #tally = native.newTally('FSEventWrap');

  /** @param {any} path @param {Record<string, any>} options */
  constructor(path, { recursive = false, persistent = true, encoding = 'utf8', signal, ignore = [] }) {
    super();
    const rules = [ignore].flat();
    if (rules.some((rule) => typeof rule === 'string')) throw notSupported("A glob in the option 'ignore'");
    const isIgnored = (name) =>
      name && rules.some((rule) => (typeof rule === 'function' ? rule(name) : rule.test(name)));
    const decode = (name) => (encoding === 'buffer' ? Buffer.from(name) : Buffer.from(name).toString(encoding));
    const failed = (failure) => Object.assign(fileError(failure, 'watch', path), { filename: path });
    try {
      this.#handle = native.watch(path, recursive, (failure, event, name) => {
        if (failure) this.emit('error', failed(failure));
        else if (this.#handle && !isIgnored(name)) this.emit('change', event, name ? decode(name) : null);
      });
    } catch (thrown) {
      native.setCounted(this.#tally, false);
      throw failed(asFailure(thrown));
    }
    this.#setRef(persistent);
    if (!check.signal(signal, 'options.signal')) return;
    require('../events/helpers').onAbortUntilClose(this, signal, () => this.close());
  }

  #setRef(hasRef) {
    if (!this.#handle) return this;
    native.refWatcher(this.#handle, hasRef);
    native.setCounted(this.#tally, hasRef);
    return this;
  }

  /** @type {() => this} */
  ref() {
    return this.#setRef(true);
  }

  /** @type {() => this} */
  unref() {
    return this.#setRef(false);
  }

  /** @type {() => void} */
  close() {
    if (!this.#handle) return;
    native.closeWatcher(this.unref().#handle);
    this.#handle = undefined;
    process.nextTick(() => this.emit('close'));
  }
}

/** @type {(path: any, options?: any, listener?: Function) => FSWatcher} */
function watch(path, options, listener) {
  if (typeof options === 'function') [options, listener] = [{}, options];
  const watcher = new FSWatcher(
    arg.path(path, 'filename'),
    typeof options === 'string' ? { encoding: options } : (options ?? {}),
  );
  return listener ? watcher.on('change', listener) : watcher;
}

/** @type {(path: any, options?: any) => AsyncGenerator<{ eventType: string, filename: any }>} */
async function* changes(path, options) {
  const watcher = watch(path, options);
  try {
    for await (const [eventType, filename] of EventEmitter.on(watcher, 'change', { signal: options?.signal }))
      yield { eventType, filename };
  } finally {
    watcher.close();
  }
}

/** @type {Map<string, any>} */
const polled = new Map();
const fullPath = (path) => require('../path').resolve(String(arg.path(path, 'filename')));

/** Compares a file's facts at an interval. While it is missing, they are all zero. */
function poll(path, { interval = 5007, persistent = true, bigint = false }) {
  if (bigint) throw notSupported("The option 'bigint' of watchFile");
  const fs = require('../fs');
  const poller = new EventEmitter();
  let [last, timer] = [undefined, timers.setInterval(look, interval)];
  function look() {
    fs.stat(path, (error, now = require('./stats').missingStats()) => {
      const before = last ?? now;
      const hasChanged = last
        ? ['ctimeMs', 'mtimeMs', 'size', 'ino', 'mode'].some((it) => now[it] !== last[it])
        : error;
      last = now;
      if (hasChanged) poller.emit('change', now, before);
    });
  }
  look();
  if (!persistent) timer.unref();
  const onTimer = (method) => () => (timer[method](), poller);
  return Object.assign(poller, { ref: onTimer('ref'), unref: onTimer('unref'), stop: onTimer('close') });
}

/** @type {(path: any, options: any, listener?: Function) => object} */
function watchFile(path, options, listener) {
  if (typeof options === 'function') [options, listener] = [{}, options];
  const file = fullPath(path);
  check.func(listener, 'listener');
  if (!polled.has(file)) polled.set(file, poll(file, options ?? {}));
  return polled.get(file).on('change', listener);
}

/** @type {(path: any, listener?: Function) => void} */
function unwatchFile(path, listener) {
  const poller = polled.get(fullPath(path));
  if (listener) poller?.off('change', listener);
  else poller?.removeAllListeners('change');
  if (poller?.listenerCount('change') !== 0) return;
  poller.stop();
  polled.delete(fullPath(path));
}

module.exports = { changes, unwatchFile, watch, watchFile };
