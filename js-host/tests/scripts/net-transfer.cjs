// Data over a connection: half-close, backpressure, resets and timeouts.
const { once } = require('node:events');
const { connected, eventsOf, show } = require('./io/kit.cjs');
const { pipeline } = require('node:stream/promises');

const LARGE = Buffer.alloc(16 << 20);
const size = (stream) => stream.reduce((sum, chunk) => sum + chunk.length, 0);
const pair = (work, ...options) => connected(...options).then(async (ends) => { try { return await work(...ends); } finally { ends.forEach((end) => end.destroy()); } });

show(
  () => pair((client, peer) => Promise.all([eventsOf(client.end('x').resume()), eventsOf(peer.resume())])),
  () => pair((client, peer) => Promise.all([eventsOf(client.end()), eventsOf(peer)])),
  () => pair(async (client, peer) => { client.end('ask'); await once(peer.resume(), 'end'); const states = [client.readyState, peer.readyState]; peer.end('answer'); return [states, await client.toArray()]; }, {}, { allowHalfOpen: true }),
  () => pair(async (client, peer) => { peer.on('end', () => peer.write('still')).resume(); return client.end().toArray(); }),
  () => pair((client, peer) => { client.end(); peer.on('finish', () => peer.write('late')).resume(); return eventsOf(peer); }),
  () => pair((client) => { client.end().write('late'); return eventsOf(client); }),
  (done) => pair((client) => client.destroy().write('late', done)),
  () => pair((client) => client.write(5)),
  () => pair((client) => client.write(null)),
  () => pair((client) => client.write('x', 'bad')),
  () => pair((client, peer) => { client.cork(); client.write('6162', 'hex'); client.write(Uint8Array.of(99)); client.write('\ud800'); client.write(''); client.end('é', 'latin1'); return Promise.all([client.bytesWritten, peer.toArray()]); }),
  () => pair(async (client, peer) => { const first = once(peer.setEncoding('utf8'), 'data'); client.write(Buffer.of(0x61, 0xc3)); const [text] = await first; client.write(Buffer.of(0xa9)); return [text, await once(peer, 'data')]; }),
  () => pair(async (client, peer) => { const order = [client.write(LARGE, () => order.push('written')), client.writableNeedDrain]; client.on('drain', () => { order.push('drain'); client.end(); }); return [await size(peer), order, client.bytesWritten]; }),
  () => pair(async (client, peer) => { peer.pipe(peer); return size(client.end(LARGE)); }),
  () => pair(async (client, peer) => (await Promise.all([pipeline(function* () { for (let i = 0; i < 500; i++) yield `line ${i}\n`; }, client), size(peer)]))[1]),
  () => pair(async (client, peer) => { client.write('abcdef'); await once(peer, 'readable'); const head = peer.read(2); peer.unshift('X'); return [head, peer.read()]; }),
  () => pair((client, peer) => Promise.all([eventsOf(client.resetAndDestroy()), eventsOf(peer)])),
  () => pair((client, peer) => { client.resetAndDestroy(); return peer.toArray(); }),
  () => pair((client, peer) => Promise.all([eventsOf(client.destroy(new Error('mine'))), eventsOf(peer)])),
  (done) => pair(async (client) => { client.on('error', () => {}).write(LARGE, (error) => done(error?.code)); client.destroy(); }),
  () => pair(async (client, peer) => { client.write(LARGE); await once(peer, 'data'); peer.destroy(); const [error] = await once(client, 'error'); return ['ECONNRESET', 'EPIPE'].includes(error.code); }),
  () => pair(async (client, peer) => { peer.destroy(); await once(client.resume(), 'end'); const write = () => client.write('x', (error) => error || setImmediate(write)); write(); return eventsOf(client); }, { allowHalfOpen: true }),
  () => pair((client, peer) => { client.write('x'); client.destroySoon(); return Promise.all([eventsOf(client), peer.toArray()]); }),
  () => pair(async (client) => { await once(client.setTimeout(1), 'timeout'); client.write('x'); await once(client, 'timeout'); return [client.timeout, client.destroyed, client.setTimeout(0).timeout]; }),
  () => pair(async (client) => { client.write(LARGE); await once(client.setTimeout(5), 'timeout'); return client.writableLength > 0; }, {}, { pauseOnConnect: true }),
  () => pair(async (client, peer) => { peer.end('last'); await once(peer, 'finish'); client.pause(); await new Promise(setImmediate); return client.toArray(); }),
  () => pair(async (client, peer) => { peer.write('x'); for await (const _ of client) break; return [client.destroyed, await eventsOf(peer)]; }),
  async () => (await connected()).map((end) => end.unref().destroyed),
);
