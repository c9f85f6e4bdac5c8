// Datagram sockets: binding, the forms of send, peers, options and errors.
const dgram = require('node:dgram');
const { once } = require('node:events');
const { eventsOf, show } = require('./io/kit.cjs');

const host = '127.0.0.1';
const fresh = (options) => dgram.createSocket({ type: 'udp4', ...options }).unref();

/** Runs `work` with a bound socket, and the port of another that echoes. */
async function bound(work, options) {
  const [socket, echo] = [fresh(options).ref().bind(0, host), fresh().bind(0, host)];
  echo.on('message', (bytes, from) => echo.send(bytes, from.port, from.address));
  await Promise.all([once(socket, 'listening'), once(echo, 'listening')]);
  try {
    return await work(socket, echo.address().port);
  } finally {
    await Promise.all([socket[Symbol.asyncDispose](), echo[Symbol.asyncDispose]()]);
  }
}
const reply = (socket) => once(socket, 'message').then(([bytes, from]) => [String(bytes), from.address, from.family, from.size]);
const sent = (socket, ...args) => new Promise((resolve) => socket.send(...args, (error, count) => resolve(error ?? count)));

show(
  () => dgram.createSocket('tcp'),
  () => fresh({ lookup: 5 }),
  () => fresh({ recvBufferSize: 'x' }),
  () => fresh().address(),
  () => fresh().remoteAddress(),
  () => fresh().disconnect(),
  () => fresh().setTTL(5),
  () => fresh().getRecvBufferSize(),
  () => fresh().close().close(),
  () => fresh().close().address(),
  () => fresh().close().bind(0, host),
  () => eventsOf(fresh({ signal: AbortSignal.abort() })),
  () => eventsOf(fresh().bind(0, host).close(), 'listening close'),
  () => bound((socket) => socket.bind(0, host)),
  () => bound((_, port) => once(fresh().bind({ port, address: host }), 'error').then(([error]) => error)),
  () => bound(async (socket) => { const other = fresh({ reuseAddr: true }).bind(socket.address().port, host); await once(other, 'listening'); return other.close().type; }, { reuseAddr: true }),
  () => bound((socket, port) => Promise.all([sent(socket, 'é', port, host), reply(socket)])),
  () => bound((socket, port) => Promise.all([sent(socket, ['a', Buffer.from('b')], port), reply(socket)])),
  () => bound((socket, port) => Promise.all([sent(socket, 'abcd', 1, 2, port, 'localhost'), reply(socket)])),
  () => bound((socket, port) => Promise.all([sent(socket, Uint16Array.of(0x6161), 0, 1, String(port)), reply(socket)])),
  () => bound((socket, port) => Promise.all([sent(socket, [], port, undefined), reply(socket)])),
  () => bound((socket, port) => sent(socket, Buffer.alloc(70000), port, host)),
  () => bound((socket, port) => sent(socket, 5, port, host)),
  () => bound((socket, port) => sent(socket, [5], port, host)),
  () => bound((socket, port) => sent(socket, 'x', port, 5)),
  () => bound((socket, port) => sent(socket, 'x', 0, 5, port, host)),
  () => bound((socket) => sent(socket, 'x', 0, host)),
  () => bound((socket) => socket.send('x')),
  () => bound((socket, port) => socket.close().send('x', port, host)),
  () => bound((socket, port) => sent(socket, 'x', port, '::1').then(({ code }) => code)),
  () => bound(async (socket, port) => { socket.connect(port); await once(socket, 'connect'); return [socket.remoteAddress().address, await Promise.all([sent(socket, 'abc', 1, 1), reply(socket)]), await sent(socket, 'x', port, host).catch(({ code }) => code), socket.disconnect()]; }),
  () => bound((socket, port) => { socket.connect(port, host); socket.connect(port, host); }),
  () => bound((socket) => socket.connect(0)),
  () => bound((socket, port) => sent(socket, 'x', port, 'name'), { lookup: (name, _, done) => (name === 'name' ? process.nextTick(done, new Error('unknown')) : process.nextTick(done, null, name, 4)) }),
  async () => { const asked = []; await bound((socket, port) => sent(socket, 'x', port, 'name'), { lookup: (name, family, done) => { asked.push(name, family); process.nextTick(done, null, host, 4); } }); return asked; },
  () => bound((socket) => [socket.setTTL(5), socket.setMulticastTTL(0), socket.setMulticastLoopback(true), socket.setBroadcast(false), socket.getSendQueueSize(), socket.getSendQueueCount()]),
  () => bound((socket) => socket.setTTL(0)),
  () => bound((socket) => socket.setTTL(256)),
  () => bound((socket) => socket.setTTL('1')),
  () => bound((socket) => socket.setRecvBufferSize(-1)),
  () => bound((socket) => socket.setRecvBufferSize(2 ** 31)),
  () => bound((socket) => [socket.getRecvBufferSize(), socket.setSendBufferSize(20000), socket.getSendBufferSize()], { recvBufferSize: 10000 }),
  () => bound((socket) => socket.addMembership()),
  () => bound((socket) => socket.addMembership('x')),
  () => bound((socket) => socket.setMulticastInterface('x')),
  () => bound((socket) => [socket.addMembership('239.1.2.3', host), socket.dropMembership('239.1.2.3', host)]),
  () => bound((_, port) => { const socket = fresh().bind(0, host); const order = []; socket.send('x', port, host, () => order.push('sent')); socket.close(); return eventsOf(socket, 'listening close').then((events) => [events, order]); }),
  () => new (class extends dgram.Socket {})('udp4').close().type,
);
