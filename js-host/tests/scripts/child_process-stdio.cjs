// Where a child's descriptors lead: files, further pipes, sockets and other children.
const { spawn, spawnSync } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const net = require('net');
const { text } = require('stream/consumers');

const directory = fs.mkdtempSync(`${require('os').tmpdir()}/stdio-`);
process.on('exit', () => fs.rmSync(directory, { recursive: true }));
const file = `${directory}/log`;
const sh = (script, ...stdio) => spawn('sh', ['-c', script], { stdio });

(async () => {
  const fd = fs.openSync(file, 'a');
  const logger = sh('echo a; echo b >&2', 'ignore', fd, fd);
  fs.closeSync(fd);
  console.log(logger.stdio, await once(logger, 'close'));
  const log = fs.createWriteStream(file, { flags: 'a' });
  await once(log, 'open');
  await once(sh('echo c', 'ignore', log), 'close');
  log.end();
  const handle = await fs.promises.open(file);
  console.log(await text(sh('cat', handle).stdout));
  await handle.close();
  await once(sh('echo out; echo error >&2', process.stdin, process.stdout, process.stdout), 'close');
  await once(sh('echo inherited', 'inherit', 'inherit', 'inherit'), 'close');

  const extra = sh('read line <&4; echo "$line!" >&4', 'ignore', 'ignore', 'ignore', null, 'overlapped');
  extra.stdio[4].write('fourth\n');
  console.log(extra.stdio.map(Boolean), await text(extra.stdio[4]));

  const [numbers, reverse] = [spawn('seq', ['3']), spawn('sort', ['-r'])];
  numbers.stdout.pipe(reverse.stdin);
  console.log(await text(reverse.stdout));

  const source = sh('sleep 0.02; seq 100000');
  const counter = sh('wc -l', source.stdout);
  console.log(counter.stdin, Number(await text(counter.stdout)));

  const sink = sh('sleep 0.02; wc -l');
  const writer = sh('seq 100000', 'ignore', sink.stdin);
  console.log(await once(writer, 'close'));
  sink.stdin.end('more\n');
  console.log(Number(await text(sink.stdout)));

  const server = net.createServer({ pauseOnConnect: true }, (socket) => {
    sh('read line; echo "got $line"', socket, socket).on('exit', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = net.connect(server.address().port, '127.0.0.1', () => client.write('hello\n'));
  console.log(await text(client));
  server.close();

  fs.writeFileSync(`${directory}/bare`, 'echo "no interpreter line $1"', { mode: 0o755 });
  console.log(
    `${spawnSync(`${directory}/bare`, ['a']).stdout}`,
    await text(spawn('./bare', { cwd: directory }).stdout),
  );

  const idle = sh('read line; echo "$line"');
  idle.stdout.on('data', (data) => console.log(`${data}`));
  idle.stdin.write('kept open\n');
  console.log(await once(idle, 'close'));
})();
