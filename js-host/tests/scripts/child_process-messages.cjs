// What crosses the channel of a forked child, in both serializations.
const { fork } = require('child_process');
const { once } = require('events');

const loop = {};
loop.self = loop;
const values = [
  'a\nb',
  0,
  null,
  false,
  { a: undefined, b: NaN, c: [undefined] },
  new Date(0),
  Buffer.from('é'),
  '\ud800',
];
values.push(
  new Map([[1, new Set([2])]]),
  new Float32Array([1.5]),
  { big: 1n },
  loop,
  { f() {} },
  undefined,
  Symbol.iterator,
  1n,
);

async function converse(serialization) {
  const child = fork(`${__dirname}/children/forked.cjs`, ['echo'], { serialization });
  console.log(serialization, child.stdio, child.connected, typeof child.channel.ref);
  for (const value of values) {
    try {
      console.log(child.send(value), await once(child, 'message'));
    } catch (error) {
      console.log(error.name, error.code);
    }
  }
  for (const rest of [['handle'], [undefined, 1]]) {
    try {
      child.send('a', ...rest);
    } catch (error) {
      console.log(error.code);
    }
  }
  child.send({ cmd: 'NODE_hidden' });
  child.send('shown', undefined, {}, (error) => console.log('sent', error));
  console.log(await once(child, 'message'));
  child.send('é'.repeat(3e5));
  console.log((await once(child, 'message'))[0].length);

  child.on('error', (error) => console.log('error', error.code));
  child.on('disconnect', () => console.log('disconnect', child.channel));
  child.disconnect();
  console.log(
    child.connected,
    child.send('a'),
    child.send('a', (error) => console.log('callback', error.code)),
  );
  child.disconnect();
  console.log(await new Promise((resolve) => child.on('exit', resolve)));
}

converse('json').then(() => converse('advanced'));
