// What a server puts on the wire.
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');

const routes = {
  '/plain': (req, res) => res.end('héllo'),
  '/pieces': (req, res) => {
    res.writeHead(201, 'Made', { 'Set-Cookie': ['a=1', 'b=2'], Trailer: 'Sum' }).write('one');
    res.addTrailers({ Sum: 3 });
    res.end('two');
  },
  '/empty': (req, res) => res.writeHead(204).end('dropped'),
  '/slow': (req, res) => setTimeout(() => res.end('slow'), 20),
  '/echo': async (req, res) => res.end(JSON.stringify([String(Buffer.concat(await req.toArray())), req.headers, req.trailers])),
  '/split': (req, res) => {
    for (const bad of [() => res.setHeader('a', 'b\r\nc: d'), () => res.setHeader('a b', 1), () => res.writeHead(99)]) {
      try {
        bad();
      } catch (error) {
        console.log(error.code);
      }
    }
    res.end();
  },
};
const server = http.createServer((req, res) => {
  res.sendDate = false;
  routes[req.url](req.on('error', () => {}), res)?.catch?.(() => {});
});
server.on('upgrade', (req, socket, rest) => socket.end(`upgraded to ${req.headers.upgrade} ${rest}`));

const head = (line, ...fields) => `${[`${line} HTTP/1.1`, 'Host: h', ...fields].join('\r\n')}\r\n\r\n`;
const last = head('GET /plain', 'Connection: close');
const requests = [
  head('GET /slow') + head('GET /pieces') + head('HEAD /plain') + head('GET /empty') + last,
  'GET /plain HTTP/1.0\r\n\r\n',
  head('POST /echo', 'Transfer-Encoding: chunked', 'X: 1', 'x: 2', 'Cookie: a', 'Cookie: b') + '2;e=1\r\nab\r\n1\r\nc\r\n0\r\nT: v\r\n\r\n' + last,
  head('POST /echo', 'Content-Length: 2', 'Expect: 100-continue') + 'ab' + last,
  head('POST /plain', 'Content-Length: 3') + 'abc' + last,
  head('GET /split', 'Connection: close'),
  head('GET /', 'Connection: Upgrade', 'Upgrade: chat'),
  head('POST /echo', 'Content-Length: 1', 'Transfer-Encoding: chunked'),
  head('POST /echo', 'Content-Length: 1', 'Content-Length: 2'),
  head('POST /echo', 'Content-Length: -1'),
  head('POST /echo', 'Transfer-Encoding: chunked') + 'zz\r\n',
  head('GET /plain', `Long: ${'x'.repeat(17_000)}`),
  'nonsense\r\n\r\n',
];

server.listen(0, '127.0.0.1', async () => {
  for (const request of requests) {
    const socket = net.connect(server.address().port, '127.0.0.1').setEncoding('utf8');
    let reply = '';
    socket.on('data', (text) => (reply += text)).on('error', () => {}).write(request);
    await once(socket, 'close').catch(() => {});
    console.log(JSON.stringify(reply));
  }
  server.close(() => console.log('closed'));
});
