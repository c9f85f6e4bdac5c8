// The start of a worker's own thread, and its end of the service port.

const thread = require('../internal/thread');
const native = require('../native');
const { fromMessage, portFor, toMessage } = require('./port');

/** What a worker knows about its parent. */
class Parent {
  #service;
  #hasStdin;

  constructor(service, port, { workerData, threadName, resourceLimits, hasStdin }) {
    this.#service = service;
    this.#hasStdin = hasStdin;
    Object.assign(this, { port: portFor(port), workerData, threadName, resourceLimits });
    this.#tell('online');
  }

  #tell(...news) {
    native.post(this.#service, toMessage(news));
  }

  /** @type {(fd: number, data: string | Uint8Array) => undefined} */
  write(fd, data) {
    // A copy, since a view would take all of its buffer along.
    this.#tell(fd, typeof data === 'string' ? data : new Uint8Array(data));
  }

  /** @type {(error: unknown) => void} */
  reportError(error) {
    this.#tell('error', require('./thrown').describeThrown(error));
  }

  /** @type {() => object} */
  stdin() {
    const { Readable } = require('../stream/readable');
    const receive = (message) => {
      const { data } = fromMessage(message);
      if (data === null) native.watchPort(this.#service, undefined, undefined);
      stdin.push(data);
    };
    const stdin = new Readable({
      read: () => (this.#hasStdin ? native.watchPort(this.#service, receive, undefined) : stdin.push(null)),
    });
    return stdin;
  }
}

function withholdProcessWideCalls() {
  const refuse = (call) => {
    const message = `${call} is not supported in workers`;
    throw require('../internal/errors').coded(TypeError, 'ERR_WORKER_UNSUPPORTED_OPERATION', message);
  };
  const readMask = () => require('../process/facts').umask();
  Object.assign(process, {
    abort: () => refuse('process.abort()'),
    umask: (mask) => (mask === undefined ? readMask() : refuse('Setting process.umask()')),
  });
}

/** @type {(settings: any, ports: object[], parentPort: object) => void} */
function start(settings, [service, ...ports], parentPort) {
  const { data } = fromMessage([settings.at(-1), ports]);
  thread.parent = new Parent(service, parentPort, data);
  for (const [key, value] of data.environmentData) require('./worker').environmentData.set(key, value);
  withholdProcessWideCalls();
  if (data.file) require('../module/entry').runFile(data.file);
  else require('./source').runSource(data.source, data.isModule);
}

module.exports = { start };
