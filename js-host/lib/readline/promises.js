// `readline`, whose questions give promises.

const { addAbortListener } = require('../events/helpers');
const { AbortError, absent } = require('../internal/errors');
const readline = require('../readline');

class Interface extends readline.Interface {
  /** @type {(query: string, options?: { signal?: any }) => Promise<string>} */
  question(query, { signal } = {}) {
    let aborter;
    return new Promise((resolve, reject) => {
      aborter = signal && addAbortListener(signal, () => reject(new AbortError(signal)));
      super.question(query, { signal }, resolve);
    }).finally(() => aborter?.[Symbol.dispose]());
  }
}

module.exports = {
  Interface,
  /** @type {(options: any, output?: any) => Interface} */
  createInterface: (...args) => Reflect.construct(Interface, args),
  ...absent('readline/promises', ['Readline']),
};
