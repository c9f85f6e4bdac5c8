// A worker, as its parent sees it.
//
// Beside the port that scripts use there is a service port, on which the worker sends its output and its fate.

const { Buffer } = require('../buffer');
const EventEmitter = require('../events');
const check = require('../internal/check');
const { absent, coded } = require('../internal/errors');
const { defineLazily } = require('../internal/lazy');
const standardOutput = require('../internal/standard_output');
const { attempt } = require('../internal/system_error');
const native = require('../native');
const { utilizationOf } = require('../perf_hooks/utilization');
const { environmentOf, limitsOf, scriptOf } = require('./options');
const { fromMessage, toMessage } = require('./port');

/** @type {Map<unknown, unknown>} What `setEnvironmentData` has been given. Each new worker gets a copy. */
const environmentData = new Map();

class Worker extends EventEmitter {
  /** Undefined once it has exited. */
  #handle;
  #port;
  #service;
  #tally;
  /** @type {{ error: unknown } | undefined} Kept until the exit, so that it follows the messages. */
  #fate;
  #wasOnline = false;
  #outputs = [];
  #isCaptured;
  /** @type {any} */
  stdin = null;
  performance = {
    eventLoopUtilization: utilizationOf(() =>
      this.#handle && this.#wasOnline ? native.workerTimes(this.#handle) : undefined,
    ),
  };

  /** @param {any} filename @param {Record<string, any>} [options] */
  constructor(filename, options = {}) {
    super();
    const { workerData, transferList = [], argv = [], execArgv = process.execArgv } = check.object(options, 'options');
    const script = scriptOf(filename, options.eval);
    const args = [script.file ?? '[worker eval]', ...check.array(argv, 'options.argv').map(String)];
    const surroundings = [check.array(execArgv, 'options.execArgv').map(String), args, environmentOf(options.env)];
    this.threadName = check.string(options.name ?? 'WorkerThread', 'options.name');
    this.resourceLimits = limitsOf(options.resourceLimits);
    const start = {
      ...script,
      workerData,
      environmentData,
      threadName: this.threadName,
      resourceLimits: this.resourceLimits,
      hasStdin: Boolean(options.stdin),
    };
    const [plain, ports] = toMessage(start, transferList);
    const [service, theirs] = native.newChannel();
    this.threadId = native.nextThreadId();
    const settings = /** @type {any} */ ([
      [this.threadId, ...surroundings, plain],
      [theirs, ...ports],
    ]);
    this.#handle = attempt('start a worker', () =>
      native.startWorker(settings, (failure, code) => this.#exited(failure, code)),
    );
    [this.#port, this.#service] = [native.workerPort(this.#handle), service];
    this.#tally = native.newTally('MessagePort');
    native.setCounted(this.#tally, false);
    native.watchPort(this.#port, (message) => this.emit('message', fromMessage(message).data), undefined);
    native.watchPort(service, (message) => this.#serve(fromMessage(message).data), undefined);
    native.refPort(service, false);
    this.#holdWhileListenedTo();
    this.#isCaptured = [false, options.stdout, options.stderr];
    defineLazily(this, { stdout: () => this.#output(1), stderr: () => this.#output(2) }, false);
    if (options.stdin) this.stdin = this.#input();
    process.nextTick(() => process.emit('worker', this));
  }

  /** As with any port, the first listener for messages holds the loop, even after `unref`. */
  #holdWhileListenedTo() {
    const follow = (holds) => (name) => {
      if (name !== 'message' || !this.#handle || this.listenerCount(name) > 0) return;
      native.refPort(this.#port, holds);
      native.setCounted(this.#tally, holds);
    };
    this.on('newListener', follow(true)).on('removeListener', follow(false));
  }

  #output(fd) {
    const { Readable } = require('../stream/readable');
    if (!this.#outputs[fd]) {
      this.#outputs[fd] = new Readable({ read() {} });
      if (!this.#handle) this.#outputs[fd].push(null);
    }
    return this.#outputs[fd];
  }

  #input() {
    const { Writable } = require('../stream/writable');
    const post = (data, done) => {
      if (this.#service) native.post(this.#service, toMessage(data));
      done();
    };
    return new Writable({
      write: (chunk, _, done) => post(Uint8Array.from(chunk), done),
      final: (done) => post(null, done),
    });
  }

  #serve([kind, value]) {
    if (kind === 'online') {
      this.#wasOnline = true;
      this.emit('online');
    } else if (kind === 'error') {
      this.#fate = { error: require('./thrown').rebuildThrown(value) };
    } else {
      const data = typeof value === 'string' ? value : Buffer.from(value);
      if (!this.#isCaptured[kind]) standardOutput.write(kind, data);
      if (this.#isCaptured[kind] || this.#outputs[kind]) this.#output(kind).push(data);
    }
  }

  #exited(failure, code = 1) {
    this.#handle = undefined;
    Object.assign(this, { threadId: -1, threadName: null, resourceLimits: {} });
    native.setCounted(this.#tally, false);
    [this.#port, this.#service].forEach(native.closePort);
    // They keep descriptors of the worker's loop open.
    this.#port = this.#service = undefined;
    this.#outputs.forEach((output) => output.push(null));
    if (failure) {
      const reason = failure.detail ?? require('../internal/system_error').codeOf(failure);
      this.#fate = { error: coded(Error, 'ERR_WORKER_INIT_FAILED', `Worker initialization failure: ${reason}`) };
    }
    // As in Node, one that was terminated before its script could start has not failed.
    if (!this.#fate) return this.emit('exit', this.#wasOnline ? code : 0);
    // A callback of its own, so that the error's drain comes first, and an exception does not keep it away.
    native.queueCloseCallback(() => this.emit('exit', code));
    return this.emit('error', this.#fate.error);
  }

  /** @type {(value: unknown, transfer?: any) => void} */
  postMessage(value, transfer) {
    if (this.#handle) native.post(this.#port, toMessage(value, transfer));
  }

  /** @type {() => Promise<number | undefined>} */
  terminate() {
    if (!this.#handle) return Promise.resolve(undefined);
    this.ref();
    native.terminate(this.#handle);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  /** @type {() => Promise<void>} */
  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  #setRef(hasRef) {
    if (!this.#handle) return;
    native.refWorker(this.#handle, hasRef);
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

Object.assign(
  Worker.prototype,
  absent('Worker', ['cpuUsage', 'getHeapSnapshot', 'getHeapStatistics', 'startCpuProfile', 'startHeapProfile']),
);

module.exports = { Worker, environmentData };
