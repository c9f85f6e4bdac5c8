// A pool of connections for clients. A request emits `free` on its socket when it is done with it.

const EventEmitter = require('../events');
const { adopting, callable } = require('../internal/callable');
const net = require('../net');

function remove(lists, name, item) {
  const index = lists[name]?.indexOf(item) ?? -1;
  if (index >= 0) lists[name].splice(index, 1);
  if (lists[name]?.length === 0) delete lists[name];
}

/** @type {(maker: any, options: object, callback: Function) => void} `createConnection` may return its socket, call back, or both. */
function connectOnce(maker, options, callback) {
  let isCreated = false;
  const created = (error, socket) => {
    if (isCreated) return;
    isCreated = true;
    callback(error, socket);
  };
  const socket = maker.createConnection(options, created);
  if (socket) created(null, socket);
}

class Agent extends adopting(EventEmitter) {
  static defaultMaxSockets = Infinity;
  /** @type {WeakMap<object, Record<string, any>>} Of the requests that wait. */
  #optionsOf = new WeakMap();
  /** @type {Record<string, any[]>} */
  requests = Object.create(null);
  /** @type {Record<string, any[]>} */
  sockets = Object.create(null);
  /** @type {Record<string, any[]>} */
  freeSockets = Object.create(null);
  totalSocketCount = 0;

  /** @param {Record<string, any>} [options] */
  constructor(options) {
    super();
    options ??= {};
    /** @type {Record<string, any>} */
    this.options = { noDelay: true, ...options, path: null };
    [this.defaultPort, this.protocol] = [options.defaultPort ?? 80, options.protocol ?? 'http:'];
    [this.keepAlive, this.keepAliveMsecs] = [options.keepAlive ?? false, options.keepAliveMsecs || 1000];
    [this.maxSockets, this.maxFreeSockets] = [
      options.maxSockets || Agent.defaultMaxSockets,
      options.maxFreeSockets || 256,
    ];
    [this.maxTotalSockets, this.scheduling] = [options.maxTotalSockets ?? Infinity, options.scheduling ?? 'lifo'];
    this.on('free', (socket, place) => this.#freed(socket, this.getName(place)));
  }

  /** @type {(options: object, callback?: Function) => any} */
  createConnection(options, callback) {
    return net.createConnection(options, callback);
  }

  /** @type {(options?: Record<string, any>) => string} */
  getName({ host, port, localAddress, family, socketPath } = {}) {
    const extras = [(family === 4 || family === 6) && family, socketPath].filter(Boolean);
    return [host || 'localhost', port || '', localAddress || '', ...extras].join(':');
  }

  /** @type {(request: any, given: Record<string, any>) => void} */
  addRequest(request, given) {
    const options = { ...given, ...this.options, path: given.socketPath };
    const name = this.getName(options);
    const usable = (this.freeSockets[name] ?? []).filter((socket) => socket.writable);
    const socket = usable.at(this.scheduling === 'fifo' ? 0 : -1);
    if (socket) {
      remove(this.freeSockets, name, socket);
      (this.sockets[name] ??= []).push(socket);
      this.reuseSocket(socket, request);
      request.onSocket(socket);
    } else if (this.#hasRoom(name)) this.#connect(request, options);
    else {
      this.#optionsOf.set(request, options);
      (this.requests[name] ??= []).push(request);
    }
  }

  #hasRoom(name) {
    return (this.sockets[name]?.length ?? 0) < this.maxSockets && this.totalSocketCount < this.maxTotalSockets;
  }

  #connect(request, options) {
    this.createSocket(request, options, (error, socket) => request.onSocket(socket, error));
  }

  /** @type {(request: any, options: Record<string, any>, callback: Function) => void} */
  createSocket(_request, options, callback) {
    connectOnce(this, options, (error, socket) => {
      if (!error) this.#adopt(socket, options);
      callback(error, socket);
    });
  }

  #adopt(socket, options) {
    const name = this.getName(options);
    const listeners = {
      free: () => this.emit('free', socket, options),
      timeout: () => this.freeSockets[name]?.includes(socket) && socket.destroy(),
      // The request has its own listener. An idle socket only has to go.
      error: () => {},
      close: () => this.removeSocket(socket, options),
      agentRemove: () => {
        this.removeSocket(socket, options);
        for (const [event, listener] of Object.entries(listeners)) socket.off(event, listener);
      },
    };
    for (const [event, listener] of Object.entries(listeners)) socket.on(event, listener);
    (this.sockets[name] ??= []).push(socket);
    this.totalSocketCount++;
  }

  #nextRequest(name) {
    const request = this.requests[name]?.[0];
    remove(this.requests, name, request);
    return request;
  }

  #freed(socket, name) {
    if (!socket.writable) return void socket.destroy();
    const next = this.#nextRequest(name);
    if (next) return void next.onSocket(socket);
    const isWanted = this.keepAlive && (this.freeSockets[name]?.length ?? 0) < this.maxFreeSockets;
    // A request for another host may be waiting for its place.
    const isInTheWay = this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0;
    if (!isWanted || isInTheWay || !this.keepSocketAlive(socket)) return void socket.destroy();
    socket._httpMessage = null;
    remove(this.sockets, name, socket);
    (this.freeSockets[name] ??= []).push(socket);
  }

  /** @type {(socket: any, options: object) => void} */
  removeSocket(socket, options) {
    for (const lists of [this.sockets, this.freeSockets]) remove(lists, this.getName(options), socket);
    this.totalSocketCount--;
    const next = this.#nextRequest(Object.keys(this.requests).find((name) => this.#hasRoom(name)));
    if (next) this.#connect(next, this.#optionsOf.get(next));
  }

  /** @type {(socket: any) => boolean} The socket is given up a second before the server has said that it will. */
  keepSocketAlive(socket) {
    const [, seconds = Infinity] = /^timeout=(\d+)/.exec(socket._httpMessage?.res?.headers['keep-alive']) ?? [];
    const limit = Math.min(this.options.timeout || Infinity, Number(seconds) * 1000 - 1000);
    socket.setKeepAlive(true, this.keepAliveMsecs).unref();
    socket.setTimeout(limit > 0 && limit < Infinity ? limit : 0);
    return limit > 0;
  }

  /** @type {(socket: any, request: any) => void} */
  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.ref().setTimeout(this.options.timeout || 0);
  }

  /** @type {() => void} */
  destroy() {
    for (const socket of [...Object.values(this.freeSockets), ...Object.values(this.sockets)].flat()) socket.destroy();
  }
}

module.exports = { Agent: callable(Agent), connectOnce, globalAgent: new Agent({ keepAlive: true, timeout: 5000 }) };
