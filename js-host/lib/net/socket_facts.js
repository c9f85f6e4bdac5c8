// What a socket tells about itself.

/** The key of a socket's method that gives its local and its remote address, while it is connected over TCP. */
const ENDS = Symbol('ends');

/** The remote address outlasts the connection, once it has been asked for. */
const lastPeers = new WeakMap();

function peerOf(socket) {
  const ends = socket[ENDS]();
  if (ends) lastPeers.set(socket, ends[1]);
  return lastPeers.get(socket);
}

/** @type {Record<string, any> & ThisType<any>} */
const socketFacts = {
  /** @type {() => { address?: string, family?: string, port?: number }} */
  address() {
    return { ...this[ENDS]()?.[0] };
  },
  get localAddress() {
    return this[ENDS]()?.[0].address;
  },
  get localFamily() {
    return this[ENDS]()?.[0].family;
  },
  get localPort() {
    return this[ENDS]()?.[0].port;
  },
  get remoteAddress() {
    return peerOf(this)?.address;
  },
  get remoteFamily() {
    return peerOf(this)?.family;
  },
  get remotePort() {
    return peerOf(this)?.port;
  },
  get readyState() {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  },
};

module.exports = { ENDS, socketFacts };
