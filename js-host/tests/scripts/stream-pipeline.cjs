// pipeline and finished, also with a stream that emits its own 'close' as a socket does.
const { Duplex, PassThrough, Readable, Writable, finished, pipeline, promises } = require('node:stream');
const { section, watch } = require('./streams/kit.cjs');

const told = (name) => (error, value) => console.log(name, 'called back', error?.code ?? error?.message, value);
const sink = () => new Writable({ write: (_chunk, _encoding, done) => done() });

async function* doubled(source) {
  for await (const chunk of source) yield `${chunk}${chunk}`;
}

class Echo extends Duplex {
  constructor() {
    super({ emitClose: false, decodeStrings: false });
  }
  _read() {}
  _write(chunk, _encoding, done) {
    this.push(chunk);
    done();
  }
  _final(done) {
    this.push(null);
    done();
  }
  _destroy(error, done) {
    done(error);
    setImmediate(() => this.emit('close'));
  }
}

async function main() {
  await section('streams');
  pipeline(watch('source', Readable.from(['a'])), watch('echo', new Echo()), watch('sink', sink()), told('pipeline'));

  await section('functions');
  pipeline(['a', 'b'], doubled, new Echo(), (source) => source.toArray(), told('pipeline'));

  await section('a failure');
  const middle = watch('middle', new PassThrough());
  pipeline(watch('source', new PassThrough()), middle, watch('sink', sink()), told('pipeline'));
  middle.destroy(new Error('broken'));

  await section('an abort');
  const controller = new AbortController();
  promises.pipeline(watch('source', new PassThrough()), doubled, sink(), controller).catch(told('promise'));
  process.nextTick(() => controller.abort());

  await section('left open');
  const open = sink();
  await promises.pipeline(Readable.from('a'), open, { end: false });
  console.log(open.writableEnded);

  await section('finished');
  const cut = new Echo();
  finished(cut, told('cut'));
  cut.destroy();
  finished(new PassThrough().end('unread'), { readable: false }, told('one side'));
  await promises.finished(open.end(), { cleanup: true });
  console.log(open.listenerCount('error'));
}
main();
