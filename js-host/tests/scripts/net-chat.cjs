// A chat server with a line protocol, which sends a file on request and shuts down gracefully.
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { pipeline } = require('node:stream/promises');
const { enterScratch, serve } = require('./io/kit.cjs');

async function* linesOf(socket) {
  let rest = '';
  for await (const text of socket.setEncoding('utf8')) {
    const lines = (rest + text).split('\n');
    rest = lines.pop();
    yield* lines;
  }
}

const members = new Set();

async function host(socket) {
  members.add(socket.on('close', () => members.delete(socket)));
  socket.write(`welcome, number ${members.size}\n`);
  for await (const line of linesOf(socket)) {
    if (line === '/file') await pipeline(fs.createReadStream('poem'), socket, { end: false });
    else for (const other of members) if (other !== socket) other.write(`${line}\n`);
  }
}

async function join(server) {
  const socket = net.createConnection({ port: server.address().port, host: '127.0.0.1' });
  const lines = linesOf(socket);
  const hear = async () => (await lines.next()).value;
  console.log(await hear());
  return { socket, hear, lines };
}

async function main() {
  enterScratch();
  fs.writeFileSync('poem', `${'ünïcode line\n'.repeat(6000)}fin\n`);
  const server = await serve(host);
  const [ann, bob] = [await join(server), await join(server)];
  ann.socket.write('hel');
  ann.socket.write('lo\nagain\n');
  console.log(await bob.hear(), await bob.hear());
  bob.socket.write('/file\n');
  let count = 0;
  while ((await bob.hear()) === 'ünïcode line') count++;
  console.log(count);
  const closed = once(server.close(), 'close');
  for (const member of members) member.end('bye\n');
  console.log(await Array.fromAsync(ann.lines), await Array.fromAsync(bob.lines));
  await closed;
}

main().then(() => console.log('done'));
