// Tells the loop which line of the script each callback comes from. It is loaded only if diagnostics are on.

const followers = require('../internal/followers');
const thread = require('../internal/thread');
const native = require('../native');
const { caller, lookAgainSoon, siteAt } = require('./frames');

/** @typedef {{ site: import('./frames').Site, own?: import('./frames').Site, call: string }} Origin */

/** The native functions that take no callback, and yet open something, write something or block. */
const NOTABLE = new Set(
  'bindUdp joinBroadcast newChannel openStandard send sendDatagram spawnSync waitAt whenSent'.split(' '),
);
/** The calls whose callback to the loop is the script's own. Any other is a step of the host's. */
const DIRECT = new Set(
  'catch finally nextTick pbkdf2 queueMicrotask setImmediate setInterval setTimeout then'.split(' '),
);

const { apply } = Reflect;
const { blockingCall, setRunningSite, withSite } = native;
const explainer = thread.options.includes('--explain') ? require('./explain') : undefined;

/** @type {WeakMap<object, Map<unknown, WeakMap<Function, Origin>>>} By emitter, event and listener. */
const listenerOrigins = new WeakMap();
/** @type {Origin} Of the running callback. What the host schedules with no script on the stack comes from there too. */
let running = { site: siteAt(thread.args[0], 1), call: 'the main script' };
let isInScriptsCallback = false;

/** @type {(origin: Origin, isScripts: boolean, run: () => any) => any} */
function runFrom(origin, isScripts, run) {
  if (isInScriptsCallback) return run();
  running = origin;
  setRunningSite(origin.site.handle);
  if (isScripts) explainer?.announce(origin);
  isInScriptsCallback = isScripts;
  try {
    return run();
  } finally {
    isInScriptsCallback = false;
  }
}

/** @type {(callback: any, origin: Origin, isScripts: boolean) => any} */
const following = (callback, origin, isScripts) =>
  typeof callback === 'function'
    ? (...args) => runFrom(origin, isScripts, () => apply(callback, undefined, args))
    : callback;

/** @type {(name: string, original: Function) => Function} */
const noting =
  (name, original) =>
  (...args) => {
    const hasCallback = args.some((arg) => typeof arg === 'function');
    // A function that has a callback form blocks when it is given none.
    const mayBlock = !hasCallback && args.length > 0 && args.at(-1) === undefined;
    if (!hasCallback && !mayBlock && !NOTABLE.has(name)) return apply(original, undefined, args);
    const found = caller(running.own);
    const origin = found ?? running;
    if (found || name === 'send') explainer?.announceLate(running, found);
    const followed = args.map((arg) => following(arg, origin, Boolean(found) && DIRECT.has(origin.call)));
    const call = () => apply(original, undefined, followed);
    return withSite(origin.site.handle, hasCallback ? call : () => blockingCall(found?.call ?? name, call));
  };

/** The engine queues these jobs by itself. What follows an `await` cannot be reached this way. */
function followJobs(owner, name) {
  const original = owner[name];
  const { [name]: replacement } = {
    [name](...handlers) {
      const found = caller(running.own);
      if (found) explainer?.announceLate(running, found);
      const isScripts = found && DIRECT.has(found.call);
      return apply(original, this, isScripts ? handlers.map((handler) => following(handler, found, true)) : handlers);
    },
  };
  owner[name] = Object.defineProperty(replacement, 'length', { value: original.length });
}

/** The engine does not look up during these, so it could not be asked where a stall is. */
function followLongCall(owner, name) {
  const original = owner[name];
  const { [name]: replacement } = {
    [name](...args) {
      const [found, call] = [caller(running.own), () => apply(original, this, args)];
      return found ? withSite(found.site.handle, () => blockingCall(name, call)) : call();
    },
  };
  owner[name] = Object.defineProperty(replacement, 'length', { value: original.length });
}

/** @type {() => void} */
function followNatives() {
  for (const [name, original] of Object.entries(native)) {
    if (name !== 'newSite' && !/[fF]rame/.test(name)) /** @type {any} */ (native)[name] = noting(name, original);
  }
  followers.callback = (callback) => {
    const found = caller(running.own);
    const isScripts = found && found.call in require('../fs') && !found.call.endsWith('Stream');
    return isScripts ? following(callback, found, true) : callback;
  };
  followers.listenerAdded = (listener, emitter, name) => {
    const found = caller(running.own);
    if (
      found &&
      /^(on|once|addListener|prepend\w+|create(Server|Socket|Connection)|connect|listen)$/.test(found.call)
    ) {
      const events = listenerOrigins.get(emitter) ?? new Map();
      events.set(name, (events.get(name) ?? new WeakMap()).set(listener, found));
      listenerOrigins.set(emitter, events);
    }
  };
  followers.callListener = (listener, emitter, name, args) => {
    const [origin, call] = [
      listenerOrigins.get(emitter)?.get(name)?.get(listener),
      () => apply(listener, emitter, args),
    ];
    return origin ? runFrom({ ...origin, call: `the '${String(name)}' listener` }, true, call) : call();
  };
  followLongCall(JSON, 'parse');
  followLongCall(JSON, 'stringify');
  followLongCall(Array.prototype, 'sort');
  followJobs(Promise.prototype, 'then');
  followJobs(globalThis, 'queueMicrotask');
}

/** @type {(main: () => void) => void} */
const runMain = (main) => runFrom(running, true, main);

/** @type {() => boolean} */
function blameCaller() {
  const found = caller(running.own);
  if (found) setRunningSite(found.site.handle);
  else lookAgainSoon();
  return Boolean(found);
}

module.exports = { blameCaller, followNatives, runMain };
