// Shared memory between threads.
const { eventsOf, start } = require('./workers/run.cjs');

const shared = (length) => new Int32Array(new SharedArrayBuffer(4 * length));
const cell = shared(2);
for (const call of [
  () => Atomics.wait(cell, 0, 1),
  () => Atomics.wait(cell, 1, 0, 1),
  () => Atomics.wait(cell, '1', '0', -1),
  () => Atomics.wait(cell, 0, 0, null),
  () => Atomics.wait(cell, 2, 0),
  () => Atomics.wait(new Int32Array(1), 0, 0),
  () => Atomics.wait(new Uint8Array(cell.buffer), 0, 0),
  () => Atomics.wait(new BigInt64Array(cell.buffer), 0, 0n, 0),
  () => Atomics.notify(cell, 0),
  () => Atomics.notify(new Int32Array(1), 0),
  () => Atomics.notify(cell, -1),
  () => Atomics.waitAsync(cell, 0, 1),
  () => Atomics.waitAsync(cell, 0, 0, 0),
  () => structuredClone(new SharedArrayBuffer(0)).byteLength,
  () => structuredClone(cell.buffer) === cell.buffer,
  () => structuredClone(0, { transfer: [cell.buffer] }),
]) {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.name);
  }
}

(async () => {
  const state = shared(3);
  const count = ({ workerData: state }) => {
    for (let round = 0; round < 2000; round++) {
      while (Atomics.compareExchange(state, 0, 0, 1) !== 0) Atomics.wait(state, 0, 1);
      state[1]++;
      Atomics.store(state, 0, 0);
      Atomics.notify(state, 0, 1);
      Atomics.add(state, 2, 1);
    }
  };
  await Promise.all([1, 2, 3].map(() => eventsOf(start(count, { workerData: state }))));
  console.log(state);

  const { port1, port2 } = new MessageChannel();
  start(
    ({ workerData: [port, cell] }) => {
      port.postMessage('an answer without the loop');
      Atomics.store(cell, 0, 1);
      Atomics.notify(cell, 0);
    },
    { workerData: [port2, cell], transferList: [port2] },
  );
  Atomics.wait(cell, 0, 0);
  console.log(require('worker_threads').receiveMessageOnPort(port1));

  const maker = start(({ parentPort }) => parentPort.postMessage(new Uint8Array(new SharedArrayBuffer(2)).fill(7)));
  console.log(await eventsOf(maker));

  const growable = new SharedArrayBuffer(4, { maxByteLength: 16 });
  const grower = start(
    ({ workerData, parentPort }) => {
      workerData.grow(16);
      parentPort.postMessage(new Uint8Array(workerData).fill(1).length);
    },
    { workerData: growable },
  );
  console.log(await eventsOf(grower), new Uint8Array(growable)[0]);

  const alive = setInterval(() => {}, 1000);
  const waiting = Atomics.waitAsync(cell, 1, 0);
  start(({ workerData }) => Atomics.notify(workerData, 1), { workerData: cell });
  console.log(
    waiting.async,
    await waiting.value,
    await Atomics.waitAsync(cell, 1, 0, 1).value,
    Atomics.notify(cell, 1),
  );
  clearInterval(alive);
  Atomics.waitAsync(cell, 1, 0, 60000).value.then(() => console.log('held the loop'));
})();
