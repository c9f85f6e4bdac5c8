// From the options of `connect` to an open handle.

const check = require('../internal/check');
const { coded, invalidArgType, notSupported } = require('../internal/errors');
const { callError, failureOf } = require('../internal/system_error');
const native = require('../native');
const timers = require('../timers');
const { checkPort, isIP, lookup } = require('./address');

const SHORTEST_ATTEMPT_MILLIS = 10;

const defaults = { autoSelectFamily: true, attemptMillis: 250 };

const checkAttemptMillis = (millis, name) =>
  Math.max(check.integer(millis, name, 1, 2 ** 31 - 1), SHORTEST_ATTEMPT_MILLIS);

const familyDefaults = {
  /** @type {() => boolean} */
  getDefaultAutoSelectFamily: () => defaults.autoSelectFamily,
  /** @type {(value: boolean) => void} */
  setDefaultAutoSelectFamily(value) {
    defaults.autoSelectFamily = check.boolean(value, 'value');
  },
  /** @type {() => number} */
  getDefaultAutoSelectFamilyAttemptTimeout: () => defaults.attemptMillis,
  /** @type {(value: number) => void} */
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    defaults.attemptMillis = checkAttemptMillis(value, 'value');
  },
};

/**
 * Any of the forms of the arguments of `connect` or `listen`, as options and a listener.
 * @type {(args: any[]) => [Record<string, any>, Function | undefined]}
 */
function connectArguments(args) {
  const [first, second] = args;
  const listener = typeof args.at(-1) === 'function' ? args.at(-1) : undefined;
  if (typeof first === 'object' && first !== null) return [first, listener];
  if (typeof first === 'string' && !(Number(first) >= 0)) return [{ path: first }, listener];
  return [
    { port: first === listener ? undefined : first, host: typeof second === 'string' ? second : undefined },
    listener,
  ];
}

/** One call of `connect`, which may try several addresses. */
class Connecting {
  #socket;
  #done;
  #cancel = () => {};
  #isOver = false;

  /**
   * Throws if the options are bad.
   * @param {any} socket Where to emit the events on the way.
   * @param {Record<string, any>} options
   * @param {(error: Error | null, handle?: object) => void} done
   */
  constructor(socket, options, done) {
    this.#socket = socket;
    this.#done = done;
    if (options.blockList) throw notSupported("The option 'blockList' of net.Socket");
    if (options.path) this.#toPath(check.string(options.path, 'options.path'));
    else this.#toHost(options);
  }

  /**
   * Gives up, and does not call back.
   * @type {() => void}
   */
  abandon() {
    this.#isOver = true;
    this.#cancel();
  }

  #finish(error, handle) {
    if (!this.#isOver) this.#done(error, handle);
    else if (handle) native.closeStream(handle, () => {});
  }

  #toPath(path) {
    const request = native.connectUnix(path, (failure, handle) =>
      this.#finish(failure && callError(failure, 'connect', path), handle),
    );
    this.#cancel = () => native.cancel(request);
  }

  #toHost(options) {
    const { port, localAddress, localPort } = options;
    const host = check.string(options.host || 'localhost', 'options.host');
    if (port === undefined)
      throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "options" or "port" or "path" argument must be specified');
    if (!['number', 'string'].includes(typeof port))
      throw invalidArgType('options.port', 'one of type number or string', port);
    if (localAddress && !isIP(localAddress))
      throw coded(TypeError, 'ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${localAddress}`);
    if (localPort) checkPort(check.number(localPort, 'options.localPort'));
    if (options.lookup !== undefined) check.func(options.lookup, 'options.lookup');
    const selects = check.boolean(options.autoSelectFamily ?? defaults.autoSelectFamily, 'options.autoSelectFamily');
    const patience = options.autoSelectFamilyAttemptTimeout ?? defaults.attemptMillis;
    const millis = checkAttemptMillis(patience, 'options.autoSelectFamilyAttemptTimeout');
    const target = { port: checkPort(port), localAddress, localPort, millis };
    const all = selects && !options.family && !localAddress;
    lookup(host, { ...options, all }, (error, found) => {
      if (this.#isOver) return;
      const addresses = all ? found : found?.slice(0, 1);
      if (addresses?.length > 1) this.#socket.autoSelectFamilyAttemptedAddresses = [];
      if (error) this.#socket.emit('lookup', error, undefined, undefined, host);
      else if (!isIP(host))
        addresses.forEach((address) => this.#socket.emit('lookup', null, address, isIP(address), host));
      if (error) process.nextTick(() => this.#finish(error));
      else this.#attempt(addresses, target, []);
    });
  }

  #attempt(addresses, target, errors) {
    const [address, ...others] = addresses;
    if (this.#isOver) return;
    const { port, localAddress, localPort, millis } = target;
    const version = isIP(address);
    this.#socket.autoSelectFamilyAttemptedAddresses?.push(`${address}:${port}`);
    this.#socket.emit('connectionAttempt', address, port, version);
    /** @type {import('../native').Address | undefined} */
    const local =
      localAddress || localPort ? [localAddress || (version === 4 ? '0.0.0.0' : '::'), localPort || 0] : undefined;
    let isLate = false;
    const request = native.connectTcp([address, port], local, (failure, handle) => {
      timers.clearTimeout(patience);
      if (!failure || this.#isOver) return this.#finish(null, handle);
      const all = [...errors, callError(isLate ? failureOf('ETIMEDOUT') : failure, 'connect', address, port)];
      if (isLate) this.#socket.emit('connectionAttemptTimeout', address, port, version);
      else this.#socket.emit('connectionAttemptFailed', address, port, version, all.at(-1));
      if (others.length > 0) return this.#attempt(others, target, all);
      return this.#finish(all.length === 1 ? all[0] : Object.assign(new AggregateError(all), { code: all[0].code }));
    });
    this.#cancel = () => native.cancel(request);
    const giveUp = () => {
      isLate = true;
      this.#cancel();
    };
    const patience = others.length > 0 && timers.setTimeout(giveUp, millis);
    if (this.#isOver) this.#cancel();
  }
}

module.exports = { Connecting, connectArguments, familyDefaults };
