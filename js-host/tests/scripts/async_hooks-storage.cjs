const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');

const [storage, other] = [new AsyncLocalStorage(), new AsyncLocalStorage({ defaultValue: 'usual' })];
const shared = new Promise((resolve) => setTimeout(resolve, 5));
const failing = new Promise((_, reject) => setTimeout(reject, 8));
const emitter = new EventEmitter();

async function* counting() {
  await shared;
  yield storage.getStore();
}

const waits = {
  value: () => 1,
  settled: () => Promise.resolve(),
  shared: () => shared,
  failing: () => failing,
  thenable: () => ({ ['th' + 'en']: (resolve) => void shared.then(() => storage.run('wrong', resolve)) }),
  file: () => fs.promises.stat('.'),
  all: () => Promise.all([shared, 1]),
};

async function visit() {
  const seen = [];
  for (const wait of Object.values(waits)) {
    try {
      await wait();
    } catch {}
    seen.push(storage.getStore());
  }
  for await (const inner of counting()) seen.push(inner, storage.getStore());
  const schedulers = [setTimeout, setImmediate, process.nextTick, queueMicrotask, (f) => fs.stat('.', f), (f) => shared.finally(f)];
  for (const schedule of schedulers) seen.push(await new Promise((resolve) => schedule(() => resolve(storage.getStore()))));
  seen.push(other.run(1, () => storage.getStore() + other.getStore()), other.getStore(), storage.exit(() => storage.getStore()));
  emitter.on('event', () => console.log('plain', storage.getStore()));
  emitter.on('event', AsyncResource.bind(() => seen.push(storage.getStore())));
  return seen;
}

process.on('unhandledRejection', (reason) => console.log('unhandled', reason));
const visits = ['a', 'b'].map((name) => storage.run(name, visit));
storage.run('c', () => Promise.resolve(Promise.reject('still')));
Promise.all(visits).then((all) => {
  emitter.emit('event');
  console.log(all.map(String), storage.getStore());
});
