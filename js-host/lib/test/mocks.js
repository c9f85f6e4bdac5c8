// Functions that record their calls.

const check = require('../internal/check');
const { absent, notSupported } = require('../internal/errors');

class Mocks {
  #undo = [];

  /** @type {(...args: any[]) => any} Each of the original, an implementation and options may be left out. */
  fn(...args) {
    const { times = Infinity } = args.find((arg) => typeof arg === 'object') ?? {};
    const [original = () => {}, given = original] = args.filter((arg) => typeof arg !== 'object');
    let implementation = given;
    const [calls, once] = [[], []];
    const mock = {
      get calls() {
        return [...calls];
      },
      callCount: () => calls.length,
      resetCalls: () => void (calls.length = 0),
      mockImplementation: (next) => void (implementation = next),
      mockImplementationOnce: (next, number = calls.length) => void (once[number] = next),
      restore: () => void (implementation = original),
    };
    const record = (self, values, target, invoke) => {
      const entry = { arguments: values, error: undefined, result: undefined, target, this: self };
      const chosen = once[calls.length] ?? implementation;
      delete once[calls.length];
      if (calls.length + 1 === times) mock.restore();
      try {
        entry.result = invoke(chosen);
        if (target) entry.this = entry.result;
        return entry.result;
      } catch (error) {
        throw (entry.error = error);
      } finally {
        calls.push(entry);
      }
    };
    this.#undo.push(() => mock.restore());
    return new Proxy(original, {
      get: (target, name) => (name === 'mock' ? mock : target[name]),
      apply: (_, self, values) => record(self, values, undefined, (chosen) => Reflect.apply(chosen, self, values)),
      construct: (target, values, Class) =>
        record(undefined, values, target, (chosen) => Reflect.construct(chosen, values, Class)),
    });
  }

  /** @type {(owner: any, name: string | symbol, ...rest: any[]) => any} Takes an implementation and options. */
  method(owner, name, ...rest) {
    const options = Object.assign({}, ...rest.filter((arg) => typeof arg === 'object'));
    const part = options.getter ? 'get' : options.setter ? 'set' : 'value';
    let holder = owner;
    while (holder && !Object.hasOwn(holder, name)) holder = Object.getPrototypeOf(holder);
    const member = holder && Object.getOwnPropertyDescriptor(holder, name);
    const implementation = rest.find((arg) => typeof arg === 'function');
    const mocked = this.fn(check.func(member?.[part] ?? owner[name], 'methodName'), implementation, options);
    const replacement = part in member ? { ...member, [part]: mocked } : { value: mocked, writable: true };
    Object.defineProperty(owner, name, { ...replacement, configurable: holder !== owner || member.configurable });
    mocked.mock.restore = () =>
      void Object.defineProperty(owner, name, holder === owner ? member : { ...member, configurable: true });
    return mocked;
  }

  /** @type {(owner: any, name: string | symbol, ...rest: any[]) => any} */
  getter(owner, name, ...rest) {
    return this.method(owner, name, ...rest, { getter: true });
  }

  /** @type {(owner: any, name: string | symbol, ...rest: any[]) => any} */
  setter(owner, name, ...rest) {
    return this.method(owner, name, ...rest, { setter: true });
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

Object.assign(Mocks.prototype, absent('mock', ['module', 'property']));

module.exports = { Mocks };
