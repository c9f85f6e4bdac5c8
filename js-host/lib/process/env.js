// `process.env`: a copy of the environment, which holds only strings. Children and workers inherit the copy.
//
// Once threads share it, the variables are the host's, and the copy is brought up to date before each look.

/** @type {{ env: any }} A worker's variables as pairs, or the number of an environment that is shared. */
const thread = require('../internal/thread');
const native = require('../native');

const isShared = () => typeof thread.env === 'number';
const [DATA, copy] = [{ writable: true, enumerable: true, configurable: true }, {}];

function fill(variables) {
  for (const name of Object.keys(copy)) delete copy[name];
  for (const [name, value] of variables) Object.defineProperty(copy, name, { ...DATA, value });
}

function current() {
  if (isShared()) fill(native.sharedVariables(thread.env));
  return copy;
}

/** Without a value, it removes the variable. */
function change(name, value) {
  if (isShared()) native.setSharedVariable(thread.env, name, value);
  if (value === undefined) return delete copy[name];
  return Reflect.defineProperty(copy, name, { ...DATA, value });
}

const set = (_, name, value) => `${name}` === '' || change(name, `${value}`);

function defineProperty(_, name, descriptor) {
  if (Object.keys(DATA).every((flag) => descriptor[flag])) return set(copy, name, descriptor.value);
  const message =
    descriptor.get || descriptor.set
      ? "'process.env' does not accept an accessor(getter/setter) descriptor"
      : "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
  throw require('../internal/errors').coded(TypeError, 'ERR_INVALID_OBJECT_DEFINE_PROPERTY', message);
}

fill(isShared() ? native.sharedVariables(thread.env) : (thread.env ?? native.environment()));

/** @type {Record<string, string>} */
module.exports = new Proxy(copy, {
  get: (_, name) => current()[name],
  has: (_, name) => name in current(),
  ownKeys: () => Reflect.ownKeys(current()),
  getOwnPropertyDescriptor: (_, name) => Object.getOwnPropertyDescriptor(current(), name),
  deleteProperty: (_, name) => typeof name === 'symbol' || change(name, undefined),
  set,
  defineProperty,
});
