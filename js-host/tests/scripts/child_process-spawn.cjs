// The options, properties and events of spawn.
const { spawn, ChildProcess } = require('child_process');
const { once } = require('events');
const { text } = require('stream/consumers');

const sh = (script, options) => spawn('/bin/sh', ['-c', script], options);
async function show(label, child) {
  const [output, status] = await Promise.all([text(child.stdout), once(child, 'close')]);
  console.log(label, JSON.stringify(output), status);
}
function events(child) {
  const seen = [];
  for (const name of ['spawn', 'error', 'exit', 'close']) {
    child.on(name, (...args) => seen.push([name, ...args.map((arg) => arg?.message ?? String(arg))].join(' ')));
  }
  return new Promise((resolve) => child.on('close', () => resolve(seen)));
}

(async () => {
  const child = sh('exit 3');
  console.log(child instanceof ChildProcess, typeof child.pid, child.spawnfile, child.spawnargs, child.stdio.length);
  console.log(child.connected, child.killed, child.exitCode, child.signalCode, child.send, child.channel);
  console.log(await events(child), child.exitCode, child.kill(), child.killed, child.stdin.destroyed);

  await show('words', spawn('echo', [1, null, 'a b', 'é']));
  await show('cwd', spawn('pwd', { cwd: '/' }));
  await show('cwd URL', spawn('pwd', null, { cwd: new URL('file:///') }));
  await show('env', spawn('env', { env: { __proto__: { Z: 1 }, A: null, B: undefined, D: [1, 2], 'E=F': 'G' } }));
  process.env.GREETING = 5;
  await show('inherited env', sh('echo $GREETING'));
  await show('argv0', sh('echo $0', { argv0: 'alias' }));
  await show('shell', spawn('echo $((1 + 2)) | cat', { shell: true }));
  await show('named shell', spawn('echo $0', { shell: 'sh' }));
  await show('SIGPIPE', sh('kill -PIPE $$'));
  await show('uid', sh('true', { uid: process.getuid(), gid: process.getgid() }));

  const cat = spawn('cat');
  cat.stdin.end('x'.repeat(1 << 20));
  console.log((await text(cat.stdout)).length);
  console.log('unread', await events(sh('echo a; echo b >&2')));
  const late = sh('(read line <&3; echo late) & exit 0', { stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  await show(
    'after the exit',
    late.on('exit', () => late.stdio[3].end('\n')),
  );

  for (const [file, options] of [
    ['no-such-program'],
    ['/'],
    ['true', { cwd: '/no/such' }],
    ['ls', { env: { PATH: '/no' } }],
  ]) {
    const failed = spawn(file, ['a'], options).on('error', (error) => console.log({ ...error }));
    failed.stdout.on('end', () => console.log('end'));
    console.log(failed.pid, await events(failed), failed.exitCode, failed.kill());
  }
  const missing = spawn('no-such-program');
  missing.stdin.on('error', (error) => console.log('stdin', error.code)).end('data');
  console.log(await events(missing));

  const deaf = sh('exec <&-; echo; exec sleep 9');
  await once(deaf.stdout, 'data');
  deaf.stdin.write('x');
  console.log((await once(deaf.stdin, 'error'))[0].code, deaf.kill());
})();
