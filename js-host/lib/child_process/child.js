// A child process that runs beside the script.

const EventEmitter = require('../events');
const check = require('../internal/check');
const { AbortError } = require('../internal/errors');
const { asFailure, callError, codeOf } = require('../internal/system_error');
const native = require('../native');
const { HANDLE, IS_ASIDE, Socket } = require('../net/socket');
const { signalName } = require('../process/signals');
const timers = require('../timers');
const { launch, plan: makePlan, spawnError } = require('./plan');

/** The failures to start that are an `error` event. Any other is thrown. */
const EXPECTED_FAILURES = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'];
/** A method: starts the child by a plan. */
const START = Symbol('start');

class ChildProcess extends EventEmitter {
  #handle;
  #tally;
  /** Why it could not start. */
  #error;
  /** The exit, and the close of each output. */
  #awaited = 1;
  connected = false;
  killed = false;
  /** @type {number | null} */
  exitCode = null;
  /** @type {string | null} */
  signalCode = null;
  /** @type {number | undefined} */
  pid;
  /** @type {string | null} */
  spawnfile = null;

  /**
   * Starts the child of an object that was made with `new`. `args` begins with the program's name for itself.
   * @type {(options: Record<string, any>) => number}
   */
  spawn(options) {
    const {
      file,
      args = [],
      envPairs,
      cwd,
      detached,
      uid,
      gid,
      stdio,
      serialization,
    } = check.object(options, 'options');
    check.string(file, 'options.file');
    const [argv0, ...rest] = check.array(args, 'options.args');
    const pairs = envPairs === undefined ? undefined : check.array(envPairs, 'options.envPairs');
    const env = pairs && Object.fromEntries(pairs.map((pair) => String(pair).split(/=(.*)/s, 2)));
    this[START](makePlan(file, rest, { argv0, env, cwd, detached, uid, gid, stdio, serialization }));
    return this.#error?.errno ?? 0;
  }

  /** @type {(plan: ReturnType<typeof makePlan>) => this} */
  [START](plan) {
    this.spawnfile = plan.file;
    this.spawnargs = [plan.argv0, ...plan.args];
    const handles = this.#start(plan);
    this.stdio = plan.stdio.map((_, number) => this.#connect(plan, number, handles[number] ?? null));
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    if (this.#handle) this.#tally = native.newTally('ProcessWrap');
    this.#enforce(plan);
    return this;
  }

  #start(plan) {
    const exited = (failure, status) => this.#exited(failure, status);
    let handles;
    try {
      [this.pid, this.#handle, handles] = launch(plan, (attempt) => native.spawn(attempt, exited));
    } catch (thrown) {
      if (!EXPECTED_FAILURES.includes(codeOf(asFailure(thrown)))) throw callError(thrown, 'spawn');
      this.#error = spawnError(thrown, 'spawn', plan);
      process.nextTick(() => this.#failed(this.#error));
      return [];
    }
    process.nextTick(() => this.emit('spawn'));
    return handles;
  }

  /** @type {(plan: Record<string, any>, number: number, handle: any) => any} */
  #connect({ stdio, serialization, source }, number, handle) {
    if (stdio[number] === 'relay' && handle) this.#relay(source, new Socket({ [HANDLE]: handle, readable: false }));
    if (stdio[number] === 'ipc') return this.#openChannel(new Socket({ [HANDLE]: handle }), serialization);
    if (stdio[number] !== 'pipe') return null;
    const socket = new Socket({ [HANDLE]: handle, readable: number > 0, writable: number === 0 || number > 2 });
    if (number > 0) {
      this.#awaited++;
      socket.once('close', () => this.#closeIfDone());
    }
    return socket;
  }

  #relay(source, input) {
    // The child is free to leave its input unread.
    source.pipe(input.on('error', () => {}));
    source.once('close', () => input.end());
    this.once('exit', () => input.destroy());
  }

  #openChannel(socket, serialization) {
    this.#awaited++;
    // As in Node, `close` does not come if it was the parent that disconnected.
    require('./channel').attach(this, socket, serialization, () => this.#closeIfDone());
    if (!this.#handle) process.nextTick(() => socket.push(null));
    return null;
  }

  #enforce(plan) {
    const { timeout, signal, killSignal } = plan;
    if (timeout) {
      const timer = timers.setTimeout(() => this.kill(killSignal), timeout);
      this.once('exit', () => timer.close()).once('close', () => timer.close());
    }
    if (signal) {
      const abort = () => this.kill(killSignal) && this.emit('error', new AbortError(signal));
      const listener = signal.aborted ? process.nextTick(abort) : EventEmitter.addAbortListener(signal, abort);
      this.once('exit', () => listener?.[Symbol.dispose]());
    }
  }

  #failed(error) {
    this.exitCode = error.errno;
    this.stdin?.destroy();
    for (const output of this.stdio.slice(1)) output?.push(null);
    this.#finish(() => this.emit('error', error));
  }

  #exited(failure, status) {
    this.#handle = undefined;
    native.queueCloseCallback(() => native.setCounted(this.#tally, false));
    if (typeof status === 'string') this.signalCode = status;
    else this.exitCode = status ?? null;
    this.stdin?.destroy();
    this.#finish(() =>
      failure ? this.emit('error', callError(failure, 'waitpid')) : this.emit('exit', this.exitCode, this.signalCode),
    );
  }

  #finish(announce) {
    announce();
    // Output that no one reads must not keep `close` away, but another child may be the reader.
    const isUnread = (socket) => socket?.readable && !socket[IS_ASIDE] && socket.listenerCount('readable') === 0;
    process.nextTick(() => this.stdio.filter(isUnread).forEach((socket) => socket.resume()));
    this.#closeIfDone();
  }

  #closeIfDone() {
    if (--this.#awaited === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  /** @type {(signal?: string | number) => boolean} */
  kill(signal = 'SIGTERM') {
    const name = signal === 0 ? undefined : signalName(signal);
    if (!this.#handle) return false;
    try {
      if (name) native.killChild(this.#handle, name);
    } catch (thrown) {
      this.emit('error', callError(asFailure(thrown), 'kill'));
      return false;
    }
    return (this.killed = true);
  }

  /** @type {() => void} */
  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }

  #setRef(hasRef) {
    if (!this.#handle) return;
    native.refChild(this.#handle, hasRef);
    native.setCounted(this.#tally, hasRef);
  }

  /** @type {() => void} */
  ref() {
    this.#setRef(true);
  }

  /** @type {() => void} */
  unref() {
    this.#setRef(false);
  }
}

/** @type {(plan: ReturnType<typeof makePlan>) => ChildProcess} */
const startChild = (plan) => new ChildProcess()[START](plan);

module.exports = { ChildProcess, startChild };
