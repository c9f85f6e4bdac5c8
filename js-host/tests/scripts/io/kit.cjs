// What the scripts about files and sockets share.
const fs = require('node:fs');
const { inspect } = require('node:util');

let scratch;

/** Moves into a new directory, which is removed at the exit. */
function enterScratch() {
  scratch = fs.realpathSync(fs.mkdtempSync(`${require('node:os').tmpdir()}/script-`));
  process.chdir(scratch);
  process.on('exit', () => fs.rmSync(scratch, { recursive: true }));
}

function text(value) {
  if (!(value instanceof Error)) return inspect(value, { breakLength: Infinity, compact: true, depth: 4 });
  const details = Object.entries(value).filter(([key]) => key !== 'port' && key !== 'name').sort();
  return `${value.name}: ${value.message} ${details.map(([key, detail]) => `${key}=${detail}`).join(' ')}`;
}

/** Prints on one line, without paths or ports. */
function log(label, ...values) {
  const line = [label, ...values.map(text)].join(' ');
  console.log(line.replaceAll(scratch ?? '\0', 'SCRATCH').replace(/(\.\d+|::1?):\d{4,5}/g, '$1:PORT'));
}

/** Prints the source of each case, and then what it gives, throws or rejects with. */
async function show(...cases) {
  for (const attempt of cases) {
    const label = String(attempt).replace(/^(async )?\(\w*\) =>\s+/, '').replace(/\s+/g, ' ').slice(0, 70);
    try {
      const result = attempt.length === 0 ? attempt() : new Promise((resolve, reject) => {
        try {
          attempt((...args) => resolve(args));
        } catch (error) {
          reject(error);
        }
      });
      const [outcome] = await Promise.allSettled([result]);
      if (outcome.status === 'rejected') log(`${label} fails`, outcome.reason);
      else log(`${label} ->`, ...(attempt.length === 0 ? [outcome.value] : outcome.value));
    } catch (error) {
      log(`${label} throws`, error);
    }
  }
}

/** Resolves to the events of an emitter up to its `close`. */
function eventsOf(emitter, names = 'open ready connect timeout end finish error close') {
  const seen = [];
  for (const name of names.split(' ')) {
    emitter.on(name, (value) => seen.push(name === 'error' ? text(value) : typeof value === 'boolean' ? `${name} ${value}` : name));
  }
  return new Promise((resolve) => emitter.once('close', () => resolve(seen)));
}

/** Resolves to a server that is listening on the loopback address. */
function serve(...args) {
  const server = require('node:net').createServer(...args);
  return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server)));
}

/** Resolves to the two ends of a connection. */
async function connected(clientOptions, serverOptions) {
  const { once } = require('node:events');
  const server = await serve(serverOptions);
  const client = require('node:net').connect({ port: server.address().port, host: '127.0.0.1', ...clientOptions });
  const [[peer]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  server.close();
  return [client, peer];
}

module.exports = { connected, enterScratch, eventsOf, log, serve, show };
