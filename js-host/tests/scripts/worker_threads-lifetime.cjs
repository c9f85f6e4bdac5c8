// What keeps a process with workers running, and how it ends while they run.
const { execFile } = require('child_process');
const { start } = require('./workers/run.cjs');

const busy = () => {
  require('worker_threads').parentPort.postMessage(0);
  for (;;);
};
const asleep = () => {
  require('worker_threads').parentPort.postMessage(0);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
};
const listening = ({ parentPort }) => parentPort.on('message', (message) => parentPort.postMessage(message));
const endings = {
  exit: () =>
    start(busy)
      .on('message', () => process.exit(3))
      .on('exit', () => console.log('exit event')),
  exitAtOnce: () => process.exit(void start(busy)),
  throw: () =>
    start(asleep).on('message', () => {
      throw new Error('in the main thread');
    }),
  unheard: () =>
    start(() => {
      throw new Error('in the worker');
    }),
  unref: () => start(busy).unref(),
  unrefListened: () =>
    start(listening)
      .on('message', () => {})
      .unref(),
  listenedAfterUnref() {
    const worker = start(listening);
    worker.unref();
    worker.once('message', console.log).postMessage('a listener holds the loop');
  },
  ref() {
    const worker = start(() => console.log('waited for'));
    worker.unref();
    worker.ref();
  },
  blockedInChild() {
    const worker = start(({ parentPort }) => {
      parentPort.postMessage(0);
      require('child_process').spawnSync('sleep', ['0.1']);
    });
    worker.on('message', () => worker.terminate().then(console.log));
  },
};

if (process.argv[2]) endings[process.argv[2]]();
else {
  const run = (name) =>
    new Promise((resolve) =>
      execFile(process.execPath, [__filename, name], (error, stdout) => resolve([name, error?.code, stdout])),
    );
  Promise.all(Object.keys(endings).map(run)).then((all) => all.forEach((result) => console.log(result)));
}
