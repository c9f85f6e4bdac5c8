// A server with two mistakes, and a client that meets both: `phaseloop-js --diagnose slow_server.js LARGE_FILE`.
const { pbkdf2Sync } = require('node:crypto');
const fs = require('node:fs');
const net = require('node:net');

const server = net.createServer((socket) => {
  socket.on('data', (request) => {
    if (String(request) === 'download') {
      const content = fs.readFileSync(process.argv[2]);
      socket.end(`${content.length} bytes`);
    }
  });
  socket.on('data', (request) => {
    if (String(request) === 'log in') {
      const key = pbkdf2Sync('password', 'salt', 2_000_000, 8, 'sha256');
      socket.end(key.toString('hex'));
    }
  });
});

server.listen(0, '127.0.0.1', async () => {
  for (const request of ['download', 'log in']) {
    const client = net.connect(server.address().port, '127.0.0.1');
    client.write(request);
    for await (const reply of client) console.log(`${request}: ${reply}`);
  }
  server.close();
});
