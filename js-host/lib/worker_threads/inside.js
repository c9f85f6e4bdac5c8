// The start of a worker's own thread, and its end of the service port.

const { structuredClone } = require('../internal/clone');
const thread = require('../internal/thread');
const native = require('../native');
const { fromMessage, portFor, toMessage } = require('./port');

/** What a worker knows about its parent. */
class Parent {
  #service;
  #hasStdin;

  constructor(service, port, { workerData, threadName, hasStdin }) {
    this.#service = service;
    this.#hasStdin = hasStdin;
    Object.assign(this, { port: portFor(port), workerData, threadName });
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

  /**
   * A clone of an error lacks its name and its own properties, so those that can go are sent beside it.
   * @type {(error: any) => void}
   */
  reportError(error) {
    const canGo = (value) => {
      try {
        return Boolean(toMessage(value));
      } catch {
        return false;
      }
    };
    if (!canGo(error)) return this.#tell('error', require('../util/inspect').inspect(error));
    if (!Error.isError(error)) return this.#tell('error', error);
    const details = Object.fromEntries(Object.entries(error).filter(([, value]) => canGo(value)));
    return this.#tell(
      'error',
      error,
      structuredClone(error).name === error.name ? details : { ...details, name: error.name },
    );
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

/** @type {(settings: any, ports: object[], parentPort: object) => void} */
function start(settings, [service, ...ports], parentPort) {
  const { data } = fromMessage([settings.at(-1), ports]);
  thread.parent = new Parent(service, parentPort, data);
  for (const [key, value] of data.environmentData) require('./worker').environmentData.set(key, value);
  const entry = require('../module/entry');
  if (data.file) entry.runFile(data.file);
  else entry.runSource(data.source);
}

module.exports = { start };
