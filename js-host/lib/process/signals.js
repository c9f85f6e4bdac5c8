// Sending signals, and catching them while `process` has listeners.

const { coded, invalidArgType } = require('../internal/errors');
const { attempt } = require('../internal/system_error');
const native = require('../native');
const { signals } = require('../os/constants');
const self = require('../process');

/** @type {Map<string, object>} */
const caught = new Map();

/** Two names can mean one signal, and the loop knows the first. */
const firstName = (number) => Object.keys(signals).find((name) => signals[name] === number);

/**
 * The name of a signal that is given by name or by number.
 * @type {(signal: unknown) => string}
 */
function signalName(signal) {
  const name = firstName(typeof signal === 'string' ? signals[signal.toUpperCase()] : signal);
  if (!name) throw coded(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${String(signal)}`);
  return name;
}

/** @type {(name: string) => void} */
function listenerAdded(name) {
  const number = signals[name];
  if (number === undefined || caught.has(name)) return;
  const emit = () => self.emit(name, name, number);
  caught.set(
    name,
    attempt('uv_signal_start', () => native.listenFor(firstName(number), emit)),
  );
}

/** @type {(name: string) => void} */
function listenerRemoved(name) {
  if (!caught.has(name) || self.listenerCount(name) > 0) return;
  native.stopListeningFor(caught.get(name));
  caught.delete(name);
}

/** @type {(pid: any, signal?: string | number) => true} */
function kill(pid, signal = 'SIGTERM') {
  if (pid === null || Number(pid) !== (pid | 0)) throw invalidArgType('pid', 'of type number', pid);
  const number = Number.isInteger(signal) ? Number(signal) : signals[signalName(signal ?? 'SIGTERM')];
  attempt('kill', () => native.kill(pid | 0, number));
  return true;
}

module.exports = { kill, listenerAdded, listenerRemoved, signalName };
