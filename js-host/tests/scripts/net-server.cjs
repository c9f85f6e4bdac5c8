// Listening, closing and limiting, on ports and on paths.
const { once } = require('node:events');
const net = require('node:net');
const { connected, enterScratch, eventsOf, serve, show } = require('./io/kit.cjs');
const { inherits } = require('node:util');

enterScratch();
const dial = (server) => net.connect(server.address().port, '127.0.0.1');
const failure = (server) => once(server, 'error').then(([error]) => error);

show(
  () => ['1.2.3.4', '01.2.3.4', '::1', '::ffff:1.2.3.4', 'fe80::1%lo', '1.2.3', '', undefined, '1::2::3'].map(net.isIP),
  () => net.createServer(5),
  () => net.createServer({ highWaterMark: 'x' }),
  () => net.createServer({ keepAliveInitialDelay: 'x' }),
  () => net.createServer().listen(70000, '127.0.0.1'),
  () => net.createServer().listen(-1, '127.0.0.1'),
  () => net.createServer().listen({}),
  () => net.createServer().listen({ port: 'x' }),
  () => { const server = net.Server(); return [server.address(), server.listening, server.maxConnections, server instanceof net.Server, server.constructor === net.Server]; },
  (done) => net.createServer().close(done),
  async () => { const server = await serve(); try { server.listen(0, '127.0.0.1'); } finally { server.close(); } },
  async () => { const server = await serve(); return failure(net.createServer().listen(server.address().port, '127.0.0.1')).finally(() => server.close()); },
  async () => { const server = await serve(); await server[Symbol.asyncDispose](); await once(server.listen('0', '127.0.0.1', 5), 'listening'); return [Object.keys(server.address()), server.close().address()]; },
  (done) => net.createServer().listen(0, 'localhost', function () { done(this.listening); this.close(); }),
  () => eventsOf(net.createServer().listen(0, '127.0.0.1').close(), 'listening close'),
  () => eventsOf(net.createServer().listen({ port: 0, host: '127.0.0.1', signal: AbortSignal.abort() }), 'listening close'),
  () => { const stop = new AbortController(); return eventsOf(net.createServer().listen({ port: 0, host: '127.0.0.1', signal: stop.signal }, () => stop.abort()), 'listening close'); },
  () => failure(net.createServer().listen('none/socket')),
  () => failure(net.createServer().listen('x'.repeat(200))).then(({ code }) => code),
  async () => { const server = net.createServer().listen('socket'); const error = await failure(net.createServer().listen('socket')); return [error.message, server.address(), server.close().address(), require('node:fs').existsSync('socket')]; },
  async () => { const server = net.createServer().listen({ path: 'socket', readableAll: true, writableAll: true }); const { mode } = require('node:fs').statSync('socket'); server.close(); return (mode & 0o666).toString(8); },
  async () => { const server = net.createServer((peer) => peer.pipe(peer)).listen('socket'); const client = net.connect('socket').end('echo'); await once(client, 'connect'); const facts = [client.address(), client.remoteAddress, client.localPort]; return [facts, await client.toArray(), server.close().listening]; },
  async () => { const name = `\0script-${process.pid}`; const server = net.createServer((peer) => peer.end('abstract')).listen(name); return net.connect(name).toArray().finally(() => server.close()); },
  () => eventsOf(net.connect('none')),
  async () => { const server = await serve(); server.maxConnections = 1; const first = dial(server); await once(server, 'connection'); const second = dial(server).resume(); const [dropped] = await once(server, 'drop'); first.end(); server.close(); return [Object.keys(dropped), await eventsOf(second)]; },
  async () => { const server = await serve(); const client = dial(server); const [peer] = await once(server, 'connection'); const order = []; server.getConnections((...args) => order.push(args)); server.close(() => order.push('server')); await once(client.end().resume() && peer.resume(), 'close'); return [order, peer.server === server]; },
  async () => { const [client, peer] = await connected({}, { pauseOnConnect: true, highWaterMark: 10 }); await once(client.end('held'), 'finish'); return [peer.isPaused(), peer.bytesRead, peer.readableHighWaterMark, peer.writableHighWaterMark, await peer.toArray()]; },
  async () => { class Echo extends net.Server { constructor() { super((peer) => peer.pipe(peer)); } } const server = new Echo().listen(0, '127.0.0.1'); await once(server, 'listening'); return dial(server).end('class').toArray().finally(() => server.close()); },
  async () => { function Old() { net.Server.call(this, (peer) => peer.end('old')); } inherits(Old, net.Server); const server = new Old().listen(0, '127.0.0.1'); await once(server, 'listening'); return dial(server).toArray().finally(() => server.close()); },
  async () => { function Old() { net.Socket.call(this); } inherits(Old, net.Socket); const server = await serve((peer) => peer.end('old')); return new Old().connect(server.address().port, '127.0.0.1').toArray().finally(() => server.close()); },
  async () => { require('node:events').captureRejections = true; const server = await serve(async (peer) => { peer.on('error', (error) => server.emit('seen', error)); throw new Error('handler'); }); require('node:events').captureRejections = false; dial(server).resume(); return (await once(server, 'seen').finally(() => server.close()))[0]; },
  async () => (await serve()).unref().listening,
);
