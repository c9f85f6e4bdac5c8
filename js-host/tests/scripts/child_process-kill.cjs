// Ending a child: kill, timeout, an abort signal and disposal, and letting one go.
const { spawn, execFile } = require('child_process');
const { once, getEventListeners } = require('events');

async function show(label, child) {
  child.on('error', (error) => console.log(label, error.name, error.code, error.cause?.name ?? error.cause));
  console.log(label, await new Promise((resolve) => child.on('close', (...status) => resolve(status))), child.killed);
}
const sleep = (options) => spawn('sleep', ['9'], options);

(async () => {
  for (const signal of [undefined, 'SIGKILL', 'sigint', 1, 'SIGUSR2', 'SIGALRM', 'SIGIO', 'SIGVTALRM']) {
    const child = sleep();
    console.log(child.kill(signal), child.killed, child.signalCode);
    await show(signal, child);
  }
  const probed = sleep();
  console.log(probed.kill(0), probed.kill('SIGSTOP'), probed.kill('SIGCONT'), probed.kill('SIGWINCH'), probed.kill(9));
  await show('probed', probed);

  const trapping = spawn('sh', ['-c', 'trap "exit 7" TERM; echo; while :; do :; done']);
  await show(
    'trap',
    trapping.on('spawn', () => trapping.stdout.once('data', () => trapping.kill())),
  );
  await show('timeout', sleep({ timeout: 1, killSignal: 9 }));
  await show('in time', spawn('true', { timeout: 60000 }));
  await show('aborted before', sleep({ signal: AbortSignal.abort('why') }));
  const controller = new AbortController();
  await show('not aborted', spawn('true', { signal: controller.signal }));
  console.log(getEventListeners(controller.signal, 'abort').length);
  await show(
    'aborted',
    sleep({ signal: controller.signal, killSignal: 'SIGHUP' }).on('spawn', () => controller.abort()),
  );
  const disposed = sleep();
  disposed[Symbol.dispose]();
  await show('disposed', disposed);

  for (const options of [{ timeout: 1 }, { timeout: 1, killSignal: 'SIGKILL' }, { signal: AbortSignal.abort(1) }]) {
    const [error, ...outputs] = await new Promise((resolve) =>
      execFile('sleep', ['9'], options, (...all) => resolve(all)),
    );
    console.log(error.message, { ...error }, outputs);
  }

  const group = spawn('sh', ['-c', 'sleep 9 & echo; wait'], { detached: true });
  await once(group.stdout, 'data');
  process.kill(-group.pid);
  await show('group', group);

  const free = sleep({ detached: true, stdio: 'ignore' }).on('exit', () => console.log('waited for'));
  free.unref();
  free.ref();
  free.unref();
  process.on('exit', () => console.log('still running', free.kill()));
})();
