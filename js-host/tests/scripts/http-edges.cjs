// Requests that are refused or cut short, and what follows a message around.

const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { finished } = require('node:stream/promises');

const handlers = {
  '/early': async (request, response) => {
    for await (const chunk of request) if (chunk) break;
    response.writeHead(413, { connection: 'close' }).end();
  },
  '/slow': (request, response) => response.write('a', () => setTimeout(() => response.end('b'), 5)),
};

(async () => {
  let [seen, outcome] = [[], undefined];
  const server = http.createServer((request, response) => {
    seen.push(request.url);
    outcome = finished(response).catch((error) => error.code);
    if (request.url in handlers) handlers[request.url](request, response);
    else request.resume().on('end', () => response.end());
  });
  server.on('checkContinue', (request, response) => response.writeHead(403).end());
  server.maxHeadersCount = 4;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const place = { host: '127.0.0.1', port: server.address().port };

  const [host, last] = ['HTTP/1.1\r\nHost: x\r\n', 'Connection: close\r\n\r\n'];
  const requests = {
    'a bare line feed': `GET / ${host}A: b\nContent-Length: 1\r\n\r\nz`,
    'no path': `GET word ${host}\r\n`,
    'a length in the trailers': `POST / ${host}Transfer-Encoding: chunked\r\n\r\n0\r\nContent-Length: 1\r\n\r\n`,
    'no size of a chunk': `POST / ${host}Transfer-Encoding: chunked\r\n\r\nzz`,
    'too many fields': `GET / ${host}${'A: b\r\n'.repeat(5)}\r\n`,
    'a spare line break': `\r\nGET /spare ${host}${last}`,
    'a body that is not wanted': `POST / ${host}Expect: 100-continue\r\nContent-Length: 5\r\n\r\n`,
    'a body that is left': `POST /early ${host}Content-Length: 5\r\n\r\nab`,
  };
  for (const [name, request] of Object.entries(requests)) {
    const socket = net.connect(place);
    socket.write(request);
    console.log(name, (await text(socket)).split('\r\n')[0], seen.splice(0));
  }

  const storage = new AsyncLocalStorage();
  for (const store of [1, 2]) {
    const request = storage.run(store, () => http.get({ ...place, path: '/slow' }));
    const [response] = await once(request, 'response');
    await once(response.on('end', () => console.log(request.reusedSocket, storage.getStore())).resume(), 'close');
    console.log(await outcome, await finished(request));
  }
  server.close();
})();
