// Long queues keep their order.
const EventEmitter = require('events');
const { Readable } = require('stream');
const { inspect } = require('util');

const numbers = Array.from({ length: 20000 }, (_, number) => number);
const report = (label, seen) => console.log(label, seen.length, seen.every((number, index) => number === index));

(async () => {
  const emitter = new EventEmitter().setMaxListeners(0);
  const events = EventEmitter.on(emitter, 'number');
  const takeAll = () => Promise.all(numbers.map(() => events.next().then(({ value }) => value[0])));
  const emitAll = () => numbers.forEach((number) => emitter.emit('number', number));
  emitAll();
  report('events that wait', await takeAll());
  const taken = takeAll();
  emitAll();
  report('readers that wait', await taken);

  let heard = [];
  for (const number of numbers) emitter.on('all', () => heard.push(number));
  emitter.on('all', () => emitter.on('all', () => heard.push('added during the emit')));
  emitter.emit('all');
  report('listeners of an emitter', heard);

  const target = new EventTarget();
  EventEmitter.setMaxListeners(0, target);
  const listeners = numbers.slice(0, 2000).map((number) => () => heard.push(number));
  for (const listener of [...listeners, ...listeners]) target.addEventListener('all', listener, { once: true });
  heard = [];
  target.dispatchEvent(new Event('all'));
  target.dispatchEvent(new Event('all'));
  report('listeners of a target', heard);

  const stream = new Readable({ objectMode: true, read() {} });
  for (const number of numbers.toReversed()) stream.unshift(number);
  report('unshifted chunks', numbers.map(() => stream.read()));

  const mapped = Readable.from(numbers.slice(0, 3000)).map(async (number) => number, { concurrency: 3000 });
  report('mapped chunks', await mapped.toArray());

  const iterator = new Set(numbers).values();
  console.log(inspect(iterator, { maxArrayLength: 2 }));
  report('an inspected iterator', [...iterator]);
})();
