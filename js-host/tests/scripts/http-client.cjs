const { once } = require('node:events');
const http = require('node:http');
const { Readable, promises: { pipeline } } = require('node:stream');
const zlib = require('node:zlib');

let connections = 0;
const routes = {
  '/echo': (req, res) => req.pipe(res),
  '/head': (req, res) => res.end(JSON.stringify([req.method, req.rawHeaders.filter((text) => !text.startsWith('127.'))])),
  '/reset': (req) => req.socket.destroy(),
  '/cut': (req, res) => res.writeHead(200, { 'content-length': 9 }).write('a', () => req.socket.end()),
  '/never': () => {},
  '/until-end': (req) => req.socket.end('HTTP/1.1 200 OK\r\n\r\nto the end'),
  '/moved': (req, res) => res.writeHead(303, { location: '/zipped' }).end(),
  '/zipped': (req, res) => res.writeHead(200, { 'content-encoding': 'gzip' }).end(zlib.gzipSync(`"${req.method}"`)),
};
const server = http.createServer((req, res) => routes[req.url](req, res)).on('connection', () => connections++);

server.listen(0, '127.0.0.1', async () => {
  const origin = `http://127.0.0.1:${server.address().port}`;
  const agent = new http.Agent({ keepAlive: true, maxSockets: 2 });
  const text = async (request) => String(Buffer.concat(await (await once(request, 'response'))[0].toArray()));
  const ask = (path, options, body) => text(http.request(origin + path, { agent, ...options }).end(body)).catch((error) => `${error.code} ${error.message}`);

  console.log(await Promise.all([...'abcde'].map((letter) => ask('/echo', { method: 'POST' }, letter))), connections);
  console.log(await ask('/head'), await ask('/head', { method: 'put', auth: 'a:b', agent: false }, 'x'));
  const large = http.request(`${origin}/echo`, { agent, method: 'POST' });
  const [echoed] = await Promise.all([text(large), pipeline(Readable.from(Array(64).fill('x'.repeat(65_536))), large)]);
  console.log(echoed.length, large.reusedSocket);
  for (const path of ['/reset', '/cut', '/until-end']) console.log(path, await ask(path));
  console.log(await ask('/never', { signal: AbortSignal.timeout(5) }));
  const waiting = http.get(`${origin}/never`, { timeout: 5 }).on('timeout', () => waiting.destroy(new Error('too slow')));
  console.log((await once(waiting, 'error'))[0].message);

  const response = await fetch(`${origin}/moved`, { method: 'POST', body: 'x' });
  console.log(response.status, response.redirected, response.url.slice(origin.length), await response.json(), response.bodyUsed);
  console.log(await (await fetch(new Request(`${origin}/echo`, { method: 'PUT', body: new URLSearchParams({ a: 'é' }) }))).text());
  console.log(await fetch(`${origin}/never`, { signal: AbortSignal.timeout(5) }).catch((error) => error.name));
  console.log(await fetch(`${origin}/reset`).catch(String), [...new Headers([['B', '1'], ['a', ' 2 '], ['b', '3']])]);
  server.closeAllConnections();
  server.close();
});
