// Promise timers: values, bad options, aborting, and an interval whose consumer is away.
const timers = require('node:timers/promises');
const busy = (ms) => { for (const end = Date.now() + ms; Date.now() < end;); };
const report = (error) => console.log(error.name, error.code, error.cause);
(async () => {
  console.log(await timers.setTimeout(1, 'value'), await timers.setImmediate(2), await timers.scheduler.wait(1), await timers.scheduler.yield());
  for (const options of [null, { ref: 1 }, { signal: {} }, { signal: AbortSignal.abort('early') }]) {
    await timers.setTimeout(1, 0, options).catch(report);
    await timers.setInterval(1, 0, options).next().catch(report);
  }
  await timers.setTimeout('1').catch(report);
  await timers.setTimeout(1e6, 0, { signal: AbortSignal.timeout(1) }).catch((error) => console.log(error.cause.name));

  const controller = new AbortController();
  let count = 0;
  try {
    for await (const value of timers.setInterval(1, 'period', { signal: controller.signal })) {
      console.log(value, ++count);
      if (count === 1) {
        busy(3);
        await timers.setImmediate();
        await timers.setImmediate();
        controller.abort('enough');
      }
      if (count === 2) throw controller.signal.reason;
    }
  } catch (error) {
    console.log(error);
  }
  for await (const value of timers.setInterval(1, 'once')) {
    console.log(value);
    break;
  }
  const [timeout, immediate] = [setTimeout(() => console.log('never'), 1), setImmediate(() => console.log('never'))];
  timeout[Symbol.dispose]();
  immediate[Symbol.dispose]();
  console.log(timeout.hasRef(), immediate.hasRef(), timeout.close() === timeout, typeof +timeout, timeout.constructor.name);
})();
