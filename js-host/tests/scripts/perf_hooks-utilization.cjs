// How busy a loop is: its own, and a worker's.

const { once } = require('node:events');
const { performance } = require('node:perf_hooks');
const { scheduler } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');

const { eventLoopUtilization } = performance;

async function untilIdle(measure, since) {
  while (!(measure(since).idle > 20)) await scheduler.wait(30);
}

(async () => {
  console.log(eventLoopUtilization());
  await scheduler.yield();
  const before = eventLoopUtilization();
  for (const end = performance.now() + 20; performance.now() < end; );
  const busy = eventLoopUtilization(before);
  console.log(busy.idle, busy.active >= 19, busy.utilization);
  await untilIdle(eventLoopUtilization, before);
  const after = eventLoopUtilization();
  const between = eventLoopUtilization(after, before);
  console.log(between.idle === after.idle - before.idle, between.utilization > 0, between.utilization < 1);

  const worker = new Worker('setTimeout(() => {}, 1e6)', { eval: true });
  console.log(worker.performance.eventLoopUtilization());
  await once(worker, 'online');
  // It is in one long wait, which counts before it has ended.
  await untilIdle(worker.performance.eventLoopUtilization);
  await worker.terminate();
  console.log(worker.performance.eventLoopUtilization());
  for (const misuse of [() => scheduler.yield.call({}), () => new scheduler.constructor()]) {
    await Promise.try(misuse).catch((error) => console.log(error.code));
  }
})();
