// Functions that record their calls.

const check = require('../internal/check');
const { notSupported } = require('../internal/errors');

class Mocks {
  #undo = [];

  /** @type {(original?: Function, implementation?: Function) => any} */
  fn(original = () => {}, implementation = original) {
    const [calls, once] = [[], []];
    const mock = {
      calls,
      callCount: () => calls.length,
      resetCalls: () => void (calls.length = 0),
      mockImplementation: (next) => void (implementation = next),
      mockImplementationOnce: (next, number = calls.length) => void (once[number] = next),
      restore: () => void (implementation = original),
    };
    const record = (self, args, target, invoke) => {
      const entry = { arguments: args, error: undefined, result: undefined, target, this: self };
      const chosen = once[calls.length] ?? implementation;
      delete once[calls.length];
      try {
        return (entry.result = invoke(chosen));
      } catch (error) {
        throw (entry.error = error);
      } finally {
        calls.push(entry);
      }
    };
    this.#undo.push(() => mock.restore());
    return new Proxy(original, {
      get: (target, name) => (name === 'mock' ? mock : target[name]),
      apply: (_, self, args) => record(self, args, undefined, (chosen) => Reflect.apply(chosen, self, args)),
      construct: (target, args, Class) =>
        record(undefined, args, target, (chosen) => Reflect.construct(chosen, args, Class)),
    });
  }

  /** @type {(owner: any, name: string | symbol, implementation?: Function) => any} */
  method(owner, name, implementation) {
    const original = check.func(owner[name], 'methodName');
    const mocked = (owner[name] = this.fn(original, implementation));
    mocked.mock.restore = () => void (owner[name] = original);
    return mocked;
  }

  /** @type {() => void} */
  restoreAll() {
    for (const undo of this.#undo.toReversed()) undo();
  }

  /** @type {() => void} */
  reset() {
    this.restoreAll();
    this.#undo = [];
  }

  /** @type {never} */
  get timers() {
    throw notSupported('mock.timers');
  }
}

module.exports = { Mocks };
