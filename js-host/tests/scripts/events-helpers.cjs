// The static functions of `events`.
const events = require('node:events');

const failure = (error) => console.log('failed', error.name, error.code, error.message, error.cause);

async function main() {
  const emitter = new events.EventEmitter();
  const waiting = events.once(emitter, 'x').then((args) => console.log('once', args, emitter.eventNames()));
  emitter.emit('x', 1, 2);
  Promise.resolve().then(() => console.log(1)).then(() => console.log(2)).then(() => console.log(3))
    .then(() => console.log(4));
  await waiting;

  process.nextTick(() => emitter.emit('error', new Error('broken')));
  await events.once(emitter, 'x').catch(failure);
  const controller = new AbortController();
  process.nextTick(() => controller.abort('why'));
  await events.once(emitter, 'x', { signal: controller.signal }).catch(failure);
  await events.once(emitter, 'x', { signal: controller.signal }).catch(failure);
  await events.once({}, 'x').catch(failure);

  const target = new EventTarget();
  process.nextTick(() => target.dispatchEvent(new Event('x')));
  console.log((await events.once(target, 'x'))[0].type, events.getEventListeners(target, 'x'));
  events.setMaxListeners(3, target, emitter);
  console.log(events.getMaxListeners(target), events.getMaxListeners(emitter), events.defaultMaxListeners);

  Object.assign(emitter, { pause: () => console.log('pause'), resume: () => console.log('resume') });
  const ticks = events.on(emitter, 'tick', { close: ['done'], highWaterMark: 2 });
  for (const count of [1, 2, 3]) emitter.emit('tick', count);
  emitter.emit('done');
  for await (const args of ticks) console.log(args);

  const failing = events.on(emitter, 'tick');
  emitter.emit('tick', 'before');
  emitter.emit('error', new Error('after'));
  console.log(await failing.next(), await failing.next().catch(failure), await failing.next(), emitter.eventNames());

  const stopped = new AbortController();
  stopped.signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  events.addAbortListener(stopped.signal, (event) => console.log('still told of', event.type));
  events.addAbortListener(stopped.signal, () => console.log('disposed'))[Symbol.dispose]();
  stopped.abort();
}
main();
