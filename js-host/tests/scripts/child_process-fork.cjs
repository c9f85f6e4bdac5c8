// How forked children start and end.
const { fork, spawn } = require('child_process');
const { text } = require('stream/consumers');
const { pathToFileURL } = require('url');

const script = `${__dirname}/children/forked.cjs`;
async function show(child, message, last = 'close') {
  const [messages, events] = [[], []];
  if (message) child.send(message);
  child.on('message', (message) => messages.push(message));
  for (const name of ['disconnect', 'exit']) child.on(name, () => events.push(name));
  const output = child.stdout && text(child.stdout);
  const code = await new Promise((resolve) => child.on(last, resolve));
  return [messages.length > 9 ? messages.length : messages, events.sort(), code, child.connected, await output];
}

const staying = fork(script, ['stay'], { silent: true });
staying.on('close', () => console.log('no close comes after the parent has disconnected'));
staying.on('message', () => staying.disconnect());
Promise.all([
  show(fork(script, ['facts', 1, '--flag'], { env: { A: 'a' }, execArgv: ['--no-warnings'] })),
  show(fork('forked.cjs', ['leave'], { cwd: `${__dirname}/children`, silent: true })),
  show(staying, undefined, 'exit'),
  show(fork(script, ['exit'])),
  show(fork(script, ['flood'])),
  show(fork(script, ['late']), 1),
  show(fork(script, ['unref'])),
  show(fork(script, ['fail'], { stdio: 'ignore' })),
  show(fork(script, ['grandparent'])),
  show(fork(pathToFileURL(`${__dirname}/children/module.mjs`)), 'this'),
  show(
    fork(script, { execPath: '/no/such' }).on('error', () => {}),
    undefined,
    'disconnect',
  ),
  show(spawn(process.execPath, [script, 'once'], { stdio: ['ipc', 'pipe', 'ignore'] }), 2),
]).then((all) => all.forEach((result) => console.log(JSON.stringify(result))));
