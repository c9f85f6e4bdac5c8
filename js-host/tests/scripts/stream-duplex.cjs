// Duplex, Transform and pipe.
const { Duplex, PassThrough, Readable, Transform, Writable, duplexPair } = require('node:stream');
const { section, watch } = require('./streams/kit.cjs');

async function main() {
  await section('no half-open');
  const write = (_chunk, _encoding, done) => done();
  const duplex = watch('duplex', new Duplex({ allowHalfOpen: false, readableObjectMode: true, read() {}, write }));
  console.log(duplex instanceof Writable, duplex.readableHighWaterMark, duplex.writableHighWaterMark);
  duplex.resume().push(null);

  await section('a transform into a slow sink');
  const upper = new Transform({
    highWaterMark: 1,
    transform: (chunk, _encoding, done) => done(null, String(chunk).toUpperCase()),
    flush: (done) => done(null, '!'),
  });
  const sink = new Writable({
    highWaterMark: 1,
    write(chunk, _encoding, done) {
      console.log('sink got', String(chunk));
      queueMicrotask(done);
    },
  });
  watch('upper', upper, ['pause', 'resume', 'end', 'finish', 'close']);
  Readable.from(['a', 'b', 'c']).pipe(upper).pipe(watch('sink', sink, ['pipe', 'drain', 'unpipe', 'finish', 'close']));

  await section('two destinations, of which one fails');
  const source = new PassThrough();
  source.pipe(watch('bad', new Writable({ write: (_chunk, _encoding, done) => done(new Error('no')) })));
  source.pipe(watch('good', new PassThrough()), { end: false }).on('data', (chunk) => console.log(chunk));
  source.write('a');
  source.end('b');

  await section('a pair');
  const [near, far] = duplexPair();
  watch('far', far).on('data', (chunk) => far.end(`${chunk} back`));
  watch('near', near).end('there').setEncoding('utf8').on('data', console.log);
}
main();
