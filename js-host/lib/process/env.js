// `process.env`: a copy of the environment, which holds only strings. Children and workers inherit the copy.

const thread = require('../internal/thread');
const native = require('../native');

const define = (variables, name, value) =>
  Reflect.defineProperty(variables, `${name}`, {
    value: `${value}`,
    writable: true,
    enumerable: true,
    configurable: true,
  });

/** @type {Record<string, string>} */
module.exports = new Proxy(Object.fromEntries(thread.env ?? native.environment()), {
  set: define,
  defineProperty: (variables, name, { value }) => define(variables, name, value),
});
