// Where the script hands a function to a module of the host. `diagnostics/sites` replaces these, to note the line.

module.exports = {
  /** @type {(callback: Function) => any} */
  callback: (callback) => callback,
  /** @type {((listener: Function, emitter: object, name: unknown) => void) | undefined} */
  listenerAdded: undefined,
  /** @type {((listener: Function, emitter: any, name: string | symbol, args: unknown[]) => any) | undefined} */
  callListener: undefined,
};
