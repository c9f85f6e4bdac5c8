const channels = require('node:diagnostics_channel');
const readline = require('node:readline');
const { PassThrough, Readable } = require('node:stream');

(async () => {
  const bytes = Buffer.from('é\r\n\ntwo\rthree\r\nlast');
  const input = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
  console.log(await Array.fromAsync(readline.createInterface({ input, crlfDelay: Infinity })));

  const [keys, screen] = [new PassThrough(), new PassThrough()];
  const asker = readline.promises.createInterface({ input: keys, output: screen }).on('line', (line) => console.log('line', line));
  const answer = asker.question('name? ');
  keys.end('Ada\nmore\n');
  console.log(await answer);
  readline.cursorTo(screen, 1, 2);
  readline.clearLine(screen, 0);
  console.log(JSON.stringify(String(screen.read())), require('node:tty').isatty(1), require('node:constants').O_RDWR);

  const tracing = channels.tracingChannel('work');
  tracing.subscribe(Object.fromEntries(['start', 'end', 'asyncStart', 'asyncEnd', 'error'].map((name) => [name, (context) => console.log(name, context)])));
  console.log(tracing.traceSync(() => 1), await tracing.tracePromise(() => Promise.reject('no')).catch(String));
})();
