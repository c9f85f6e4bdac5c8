// A worker's standard streams.
const { once } = require('events');
const { text } = require('stream/consumers');
const { start } = require('./workers/run.cjs');

(async () => {
  const captured = start(
    () => {
      console.log('out é');
      console.error('error');
      process.stdout.write('6869', 'hex');
      process.stdout.write(Buffer.from('!'), () => process.stdout.end('end'));
    },
    { stdout: true, stderr: true },
  );
  console.log(captured.stdin, await Promise.all([text(captured.stdout), text(captured.stderr)]));

  const piped = start(() => process.stdin.pipe(process.stdout), { stdin: true, stdout: true });
  piped.stdin.write('a');
  piped.stdin.end(Buffer.alloc(2e5, 'b'));
  console.log((await text(piped.stdout)).length);

  await once(
    start(() => process.stdin.on('end', () => console.log('no input', process.stdout.isTTY)).resume()),
    'exit',
  );
  await once(
    start(() => process.stdin.on('data', (data) => process.exit(console.log(data))), { stdin: true }).on(
      'online',
      function () {
        this.stdin.write('a');
      },
    ),
    'exit',
  );
  await once(
    start(() => {}, { stdin: true }),
    'exit',
  );
  await once(
    start(() => {
      console.log('one');
      console.log('two');
      process.exit();
    }),
    'exit',
  );
  await once(
    start(({ Worker }) => new Worker('console.log("nested")', { eval: true })),
    'exit',
  );
  await once(
    start(() => require('child_process').execSync('echo child', { stdio: 'inherit' })),
    'exit',
  );
  await once(
    start(() => require('fs').writeSync(1, 'direct\n')),
    'exit',
  );

  const unread = start(() => console.log('kept'), { stdout: true });
  await once(unread, 'exit');
  console.log(await text(unread.stdout));

  const { write } = process.stdout;
  process.stdout.write = (data) => write.call(process.stdout, `relayed ${data}`);
  await once(
    start(() => console.log('line')),
    'exit',
  );
})();
