// Async iteration, Readable.from, the iterator helpers, compose and the consumers.
const { Duplex, PassThrough, Readable, compose } = require('node:stream');
const consumers = require('node:stream/consumers');
const { section, watch } = require('./streams/kit.cjs');

function* numbers() {
  try {
    yield* [1, 2, 3, 4, 5];
  } finally {
    console.log('generator closed');
  }
}

async function* shout(source) {
  for await (const chunk of source) yield String(chunk).toUpperCase();
}

async function main() {
  await section('leaving early');
  const stream = watch('stream', Readable.from(numbers()));
  for await (const number of stream.iterator({ destroyOnReturn: false })) if (number === 2) break;
  for await (const number of stream) {
    console.log(number);
    if (number === 3) break;
  }

  await section('helpers');
  const from = () => Readable.from([1, 2, 3, 4, 5]);
  const odd = (number) => number % 2 === 1;
  console.log(await from().filter(odd).map(async (number) => number * 2, { concurrency: 2 }).toArray());
  console.log(await from().drop(1).take(2).flatMap((number) => [number, -number]).toArray());
  console.log(await from().some(odd), await from().every(odd), await from().find((number) => number > 3));
  console.log(await from().reduce((sum, number) => sum + number), await from().take(1).forEach((n) => console.log(n)));
  await Readable.from([]).reduce(odd).catch((error) => console.log(error.code));
  await Readable.from([null]).toArray().catch((error) => console.log(error.code));

  await section('composing');
  console.log(await consumers.text(compose(new PassThrough(), shout).end('composed')));
  console.log(await Readable.from(['a', 'b']).compose(shout).toArray(), await Duplex.from(shout).end('c').toArray());

  await section('consumers');
  const split = () => Readable.from([...Buffer.from('["é"]')].map((byte) => Buffer.from([byte])));
  for (const name of ['text', 'json', 'buffer', 'arrayBuffer']) console.log(await consumers[name](split()));
}
main();
