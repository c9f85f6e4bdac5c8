// Carries the current stores across promises. It starts when a store is first set, so other scripts pay nothing.
//
// The engine does not tell of an `await`. But `await` and `then` both read a promise's `constructor`, just before they add
// their reaction. That is where a reaction of ours goes in, which names the frame of the job that follows it.

const native = require('../native');

/** @typedef {import('../native').Frame} Frame */

const [CREATED, BEFORE_THENABLE, , FULFILLED] = [0, 1, 2, 3];

const OwnPromise = Promise;
const { then } = Promise.prototype;
const { resolve } = Promise;

/** @type {WeakMap<object, Frame>} For an `await` of anything but a promise, for which the engine makes one. */
const framesAtCreation = new WeakMap();
let isFollowing = false;
let isUnseen = false;

function unseen(call) {
  const before = isUnseen;
  isUnseen = true;
  try {
    return call();
  } finally {
    isUnseen = before;
  }
}

function follow() {
  isFollowing = true;
  native.followPromises();
  Object.defineProperty(OwnPromise.prototype, 'constructor', {
    configurable: true,
    get() {
      if (isUnseen || native.classOf(this) !== 'Promise') return OwnPromise;
      const frame = native.frame();
      const announce = () => native.setFrameOfNextJob(frame);
      unseen(() => then.call(this, announce, announce));
      return OwnPromise;
    },
    set(value) {
      Object.defineProperty(this, 'constructor', { value, writable: true, configurable: true, enumerable: true });
    },
  });
  // This reads `constructor` too, and must not count as handling a rejection.
  OwnPromise.resolve = /** @type {any} */ (
    function (value) {
      return native.classOf(value) === 'Promise' ? unseen(() => resolve.call(this, value)) : resolve.call(this, value);
    }
  );
}

/** @type {(event: number, promise: Promise<unknown>) => void} */
function onPromiseEvent(event, promise) {
  if (isUnseen) return;
  if (event === CREATED) return void framesAtCreation.set(promise, native.frame());
  const frame = framesAtCreation.get(promise);
  if (event === BEFORE_THENABLE) native.setFrame(frame);
  else if (event === FULFILLED && frame)
    unseen(() => then.call(resolve.call(OwnPromise), () => native.setFrameOfNextJob(frame)));
}

/** @type {(frame: Frame) => void} */
function enter(frame) {
  if (frame && !isFollowing) follow();
  native.setFrame(frame);
}

/** @type {(frame: Frame, callback: Function, self?: unknown, args?: unknown[]) => any} */
function runIn(frame, callback, self, args = []) {
  const outer = native.frame();
  enter(frame);
  try {
    return Reflect.apply(callback, self, args);
  } finally {
    native.setFrame(outer);
  }
}

module.exports = { enter, onPromiseEvent, runIn };
