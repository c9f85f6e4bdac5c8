// Connecting: arguments, lookups, refusals, aborts and reconnecting.
const { once } = require('node:events');
const net = require('node:net');
const { connected, eventsOf, serve, show } = require('./io/kit.cjs');

const ALL = 'lookup connectionAttempt connectionAttemptFailed connect ready data end finish error close';
const state = (socket) => [socket.readyState, socket.connecting, socket.pending, socket.bytesWritten, socket.bytesRead, socket.bufferSize];
const finding = (...addresses) => (_, { all }, done) => (all ? setImmediate(done, null, addresses.map((address) => ({ address, family: 4 }))) : setImmediate(done, null, addresses[0], 4));

/** Runs `work` with the port of a server that greets, or of a connection's own end, where nothing listens. */
async function greeted(work) {
  const server = await serve((peer) => peer.on('error', () => {}).resume().end('hi'));
  return Promise.resolve(server.address().port).then(work).finally(() => server.close());
}
async function refused(work) {
  const ends = await connected();
  return Promise.resolve(ends[0].localPort).then(work).finally(() => ends.forEach((end) => end.destroy()));
}
const host = '127.0.0.1';

show(
  () => net.connect(),
  () => net.connect({}),
  () => net.connect({ port: 70000 }),
  () => net.connect({ port: true }),
  () => net.connect({ path: 5 }),
  () => refused((port) => net.connect({ port, host: 5 })),
  () => refused((port) => net.connect({ port, localAddress: 'x' })),
  () => refused((port) => net.connect({ port, localPort: 'x' })),
  () => refused((port) => net.connect({ port, lookup: 5 })),
  () => refused((port) => net.connect({ port, autoSelectFamily: 5 })),
  () => refused((port) => net.connect({ port, autoSelectFamilyAttemptTimeout: 0 })),
  () => new net.Socket({ objectMode: true }),
  () => new net.Socket().setTimeout(-1),
  () => new net.Socket().setTimeout('1'),
  () => new net.Socket().setTimeout(1, 1),
  () => [state(net.Socket()), new net.Socket().address(), new net.Socket().timeout, net.Stream === net.Socket],
  () => [net.getDefaultAutoSelectFamily(), net.getDefaultAutoSelectFamilyAttemptTimeout()],
  () => { const socket = new net.Socket(); socket.write('x'); return eventsOf(socket); },
  () => eventsOf(new net.Socket().destroy()),
  () => greeted((port) => eventsOf(net.connect(port, host), ALL)),
  () => greeted((port) => eventsOf(net.connect({ port, family: 4 }), ALL)),
  () => greeted((port) => eventsOf(net.connect({ port, host: 'name', lookup: finding(host) }), ALL)),
  () => greeted((port) => eventsOf(net.connect({ port, host: 'name', autoSelectFamily: false, lookup: (_, options, done) => setImmediate(done, null, options.all ? [] : host, 4) }), ALL)),
  () => greeted(async (port) => { const socket = net.connect({ port, host: 'name', lookup: finding('127.0.0.2', host) }); return [await eventsOf(socket, ALL), socket.autoSelectFamilyAttemptedAddresses.length]; }),
  () => greeted((port) => eventsOf(net.connect({ port, host: 'name', lookup: finding('nonsense') }), ALL)),
  () => greeted((port) => eventsOf(net.connect({ port, host: 'name', lookup: (_, __, done) => setImmediate(done, new Error('unknown')) }), ALL)),
  () => refused((port) => eventsOf(net.connect(port, host), ALL)),
  () => refused((port) => once(net.connect({ port, host: 'name', lookup: finding(host, '127.0.0.2') }), 'error').then(([error]) => [error.name, error.code, error.errors.map(({ address }) => address)])),
  (done) => refused((port) => once(net.connect(port, host).end('x', done), 'error')),
  (done) => refused((port) => { const socket = net.connect(port, host); socket.write('x', done); return once(socket, 'error'); }),
  (done) => greeted((port) => { const socket = net.connect(port, host); socket.write('x', done); socket.destroy(); }),
  () => greeted((port) => eventsOf(net.connect(port, host).destroy(), ALL)),
  () => greeted((port) => { const stop = new AbortController(); return eventsOf(net.connect({ port, host, signal: stop.signal }, () => stop.abort()), ALL); }),
  () => greeted(async (port) => { const socket = net.connect(port, host); socket.write('é'); const states = [state(socket)]; await once(socket, 'connect'); states.push(state(socket)); await once(socket.resume(), 'close'); return [...states, state(socket), socket.remoteAddress, socket.localAddress]; }),
  () => greeted(async (port) => { const socket = net.connect({ port, host, localAddress: '127.0.0.3', noDelay: true, keepAlive: true }); await once(socket, 'connect'); return [socket.localAddress, socket.localFamily, socket.remoteFamily, socket.remotePort === port, Object.keys(socket.address()), await socket.toArray()]; }),
  () => greeted(async (port) => { const socket = new net.Socket(); const rounds = []; for (let round = 0; round < 3; round++) { socket.connect(port, host).write('x'); rounds.push([...(await eventsOf(socket, 'connect data end close'))], socket.bytesRead, socket.bytesWritten); } return rounds; }),
  () => refused((closed) => greeted(async (port) => { const socket = net.connect(closed, host); await eventsOf(socket); return eventsOf(socket.connect(port, host), ALL); })),
);
