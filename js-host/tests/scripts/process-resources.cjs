// The active resources, in Node's order.

const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { MessageChannel } = require('node:worker_threads');

const seen = [];
const note = (when) => seen.push(`${when}: ${process.getActiveResourcesInfo()}`);

(async () => {
  const { port1 } = new MessageChannel();
  const [immediate, timer] = [setImmediate(() => {}), setTimeout(() => {}, 1e6)];
  port1.ref();
  const server = net.createServer().listen(0);
  const watcher = fs.watch(__filename);
  note('started');
  for (const held of [port1, immediate, timer, server, watcher]) held.unref();
  note('unreferenced');
  await fs.promises.stat(__filename);
  note('after a promise');
  await new Promise((done) => fs.stat(__filename, () => done(note('in a callback'))));
  await once(server.close(), 'close');
  console.log(seen.join('\n'));
})();
