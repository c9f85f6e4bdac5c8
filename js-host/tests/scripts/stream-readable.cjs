// Readable: flowing and paused modes, sizes, encodings and errors.
const { Readable } = require('node:stream');
const { section, watch } = require('./streams/kit.cjs');

async function main() {
  await section('flowing');
  const chunks = ['ab', 'cd', null];
  const flowing = new Readable({ highWaterMark: 2, read: () => console.log('pushed', flowing.push(chunks.shift())) });
  watch('flowing', flowing, ['pause', 'resume', 'end', 'close']).on('data', (chunk) => console.log(chunk));
  flowing.once('data', () => process.nextTick(() => flowing.pause().resume()));

  await section('paused');
  const paused = watch('paused', Readable({ read() {} }));
  for (const chunk of ['abc', new Uint8Array([100, 101]), 'f', null]) paused.push(chunk);
  paused.once('readable', () => {
    console.log(paused.read(2), paused.read(2), paused.readableLength, paused.readableFlowing);
    paused.unshift('z');
    console.log(paused.read(9), paused.read());
  });

  await section('encoding, with an old-style subclass');
  function Old() {
    Readable.call(this, { encoding: 'utf8' });
  }
  Object.setPrototypeOf(Old.prototype, Readable.prototype);
  const bytes = [...Buffer.from('é€')];
  Old.prototype._read = function () {
    process.nextTick(() => this.push(bytes.length > 0 ? Buffer.from([bytes.shift()]) : null));
  };
  watch('old', new Old()).on('data', console.log);

  await section('errors');
  watch('unimplemented', new Readable()).resume();
  watch('number', new Readable()).push(1);
  const late = watch('late', new Readable({ autoDestroy: false }));
  late.push(null);
  late.push('a');
  console.log(late.destroyed, late.readable, late.readableAborted, late.errored.code);
  watch('aborted', new Readable({ signal: AbortSignal.abort() }));
}
main();
