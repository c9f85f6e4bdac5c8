// `ReadableStream`, by itself and as the body of a response.

const { once } = require('node:events');
const http = require('node:http');
const { Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const zlib = require('node:zlib');

const attempt = (name, action) =>
  Promise.try(action).then(
    (value) => console.log(name, value),
    (error) => console.log(name, 'fails:', error.code ?? error.message),
  );

const counter = (cancel, next = 0) =>
  new ReadableStream({ pull: (stream) => (next < 3 ? stream.enqueue(next++) : stream.close()), cancel });

(async () => {
  await attempt('all', () => Array.fromAsync(counter()));
  await attempt('tee', () => Promise.all(counter().tee().map((branch) => Array.fromAsync(branch))));
  await attempt('left early', async () => {
    const stream = counter(() => console.log('cancelled'));
    for await (const number of stream) if (number === 0) break;
    return [stream.locked, await stream.getReader().read()];
  });
  await attempt('two readers', (stream = counter()) => [stream.getReader(), stream.getReader()]);
  await attempt('broken', () => Array.fromAsync(new ReadableStream({ pull: () => Promise.reject(new Error('why')) })));
  await attempt('both ways', () => text(Readable.fromWeb(Readable.toWeb(Readable.from(['a', 'b'])))));

  let endless;
  const server = http.createServer((request, response) => {
    if (request.url === '/endless') return void (endless = response).write('first');
    if (request.url === '/packed')
      return void (endless = response)
        .writeHead(200, { 'content-encoding': 'gzip' })
        .write(zlib.gzipSync('first', { finishFlush: zlib.constants.Z_SYNC_FLUSH }));
    if (request.url === '/none') return void response.writeHead(204).end();
    const [, coding, compress] = request.url.split('/');
    response.writeHead(200, { 'content-encoding': coding }).end(zlib[compress]('packed'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const get = (path, init) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
  for (const path of ['/gzip/gzipSync', '/deflate/deflateSync', '/deflate/deflateRawSync']) {
    await attempt(path, async () => (await get(path, null)).text());
  }
  await attempt('no body', async () => (await get('/none')).body);
  await attempt('clone', async () => {
    const response = await get('/gzip/gzipSync');
    return [await response.clone().text(), response.bodyUsed, await text(response.body), response.bodyUsed];
  });
  for (const path of ['/endless', '/packed']) await attempt('cancel', async () => {
    const reader = (await get(path)).body.getReader();
    const { value } = await reader.read();
    await Promise.all([reader.cancel(), once(endless, 'close')]);
    return value;
  });
  await attempt('abort', async (aborter = new AbortController()) => {
    const body = (await get('/endless', { signal: aborter.signal })).text();
    aborter.abort(new Error('enough'));
    return body;
  });
  server.close().closeAllConnections();
})();
