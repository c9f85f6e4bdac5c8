// Writable: back pressure, corking, callbacks, construction and destruction.
const { Writable } = require('node:stream');
const { section, watch } = require('./streams/kit.cjs');

const told = (name) => (error) => console.log(name, 'called back', error?.code ?? error?.message);

async function main() {
  for (const objectMode of [false, true]) {
    await section(`written at once, objectMode ${objectMode}`);
    watch('quick', new Writable({ objectMode, write: (_chunk, _encoding, done) => done() })).end('a');
  }

  await section('back pressure and corking');
  class Slow extends Writable {
    _construct(done) {
      console.log('construct');
      done();
    }
    _writev(requests, done) {
      console.log('writev', requests.map(({ chunk, encoding }) => `${chunk} ${encoding}`));
      process.nextTick(done);
    }
    _final(done) {
      console.log('final');
      done();
    }
  }
  const slow = watch('slow', new Slow({ highWaterMark: 3, decodeStrings: false }), ['drain', 'finish', 'close']);
  console.log(slow.write('ab', told('ab')), slow.write(Buffer.from('cd')), slow.writableLength, slow.writableNeedDrain);
  slow.once('drain', () => {
    slow.cork();
    slow.write('65', 'hex');
    console.log(slow.writableCorked, slow.end('f', told('end')).writableEnded, slow.writableFinished);
  });

  await section('a failed write');
  const failing = watch('failing', new Writable({ write: (_chunk, _encoding, done) => done(new Error('full')) }));
  failing.write('a', told('a'));
  failing.write('b', told('b'));
  failing.end(told('end'));

  await section('too late');
  watch('ended', new Slow()).end().write('a', told('after end'));
  watch('destroyed', new Slow()).destroy().write('a', told('after destroy'));

  await section('bad arguments');
  for (const args of [[null], [1], ['a', 'klingon'], ['a']]) {
    try {
      new Writable().write(...args);
    } catch (error) {
      console.log(error.code, error.message);
    }
  }
}
main();
