// terminate ends a worker whatever it is doing.
const { once } = require('events');
const { eventsOf, start } = require('./workers/run.cjs');

const activities = {
  idle: () => setInterval(() => {}, 1000),
  spinning() {
    for (;;);
  },
  catching() {
    for (;;)
      try {
        for (;;);
      } catch {}
  },
  waiting: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  ticking: function again() {
    process.nextTick(again);
  },
  async awaiting() {
    for (;;) await null;
  },
  asyncCalls() {
    for (;;)
      (async () => {
        for (;;);
      })();
  },
  matching: () => /^(a+)+$/.test(`${'a'.repeat(60)}b`),
  sorting: () =>
    [1, 2].sort(() => {
      for (;;);
    }),
  serving: () => require('net').createServer().listen(0, '127.0.0.1'),
  nesting: () => new (require('worker_threads').Worker)('for (;;);', { eval: true }),
};

(async () => {
  for (const [name, activity] of Object.entries(activities)) {
    const source = /^(\(|function)/.test(activity) ? `(${activity})` : `({ ${activity} }).${name}`;
    const worker = start(`({ parentPort }) => {
      process.on('exit', () => parentPort.postMessage('exit listener'));
      parentPort.postMessage('ready');
      ${source}();
    }`);
    const events = eventsOf(worker);
    await once(worker, 'message');
    await new Promise((resolve) => setTimeout(resolve, 3));
    console.log(
      name,
      await Promise.all([worker.terminate(), worker.terminate()]),
      await events,
      await worker.terminate(),
    );
    worker.postMessage('dropped');
  }
  const disposed = start(activities.idle);
  await once(disposed, 'online');
  await disposed[Symbol.asyncDispose]();
  console.log(disposed.threadId);
  console.log('at once', typeof (await start(activities.idle).terminate()));
})();
