// Files as streams: events, ranges, errors, piping and subclasses.
const fs = require('node:fs');
const fsp = require('node:fs/promises');
const { enterScratch, eventsOf, show } = require('./io/kit.cjs');

enterScratch();
fs.writeFileSync('a', 'hello world');
const { Transform } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { inherits } = require('node:util');
const read = (path) => fs.readFileSync(path, 'utf8');
fs.writeFileSync('big', Buffer.alloc(300000, 'é'));

show(
  () => eventsOf(fs.createReadStream('a'), 'open ready data end close'),
  () => eventsOf(fs.createReadStream('none')),
  () => eventsOf(fs.createReadStream('.').resume()),
  () => eventsOf(fs.createReadStream('a').destroy()),
  () => eventsOf(fs.createReadStream('a', { signal: AbortSignal.abort() })),
  () => eventsOf(fs.createReadStream(null, { fd: 999 }).resume()),
  () => eventsOf(fs.createReadStream(null, { fd: fs.openSync('a') }).resume()),
  () => fs.createReadStream('a', { start: 2, end: 8, highWaterMark: 3, encoding: 'utf8' }).toArray(),
  () => fs.createReadStream('a', { end: 0 }).toArray(),
  () => fs.createReadStream('a', { start: 50 }).toArray(),
  () => fs.createReadStream('big').map((chunk) => chunk.length).toArray(),
  () => fs.createReadStream('big', { encoding: 'utf8', highWaterMark: 9999 }).reduce((sum, text) => sum + text.length, 0),
  () => fs.createReadStream('a', { start: 3, end: 2 }),
  () => fs.createReadStream('a', { start: '1' }),
  () => fs.createReadStream('a', { start: -1 }),
  () => fs.createReadStream('a', 5),
  () => fs.createReadStream(),
  () => eventsOf(fs.createReadStream('a', { flags: 'q' })),
  () => fs.createReadStream('a', { fs: { open: 1 } }),
  () => fs.createWriteStream('a', { fs: { open() {}, close() {} } }),
  () => { const { path, pending, bytesRead, flags, mode, fd, autoClose } = fs.createReadStream('a').resume(); return [path, pending, bytesRead, flags, mode, fd, autoClose]; },
  (done) => fs.createReadStream('a', { autoClose: false }).resume().on('end', function () { setImmediate(() => done(this.destroyed, fs.fstatSync(this.fd).size)); }),
  (done) => fs.createReadStream('a').close(done),
  (done) => fs.createReadStream('big').once('data', function () { this.destroy(); }).on('close', done),
  async () => { const stream = fs.createReadStream('big'); for await (const _ of stream) break; return stream.destroyed; },
  () => eventsOf(fs.createWriteStream('w').end('one')),
  () => eventsOf(fs.createWriteStream('w', { flags: 'a', flush: true }).end(' two')),
  () => eventsOf(fs.createWriteStream('w', { flags: 'r+', start: 1, encoding: 'hex' }).end('4142')),
  () => read('w'),
  () => eventsOf(fs.createWriteStream('w', { flags: 'wx' }).end('x')),
  (done) => fs.createWriteStream('none/w').on('error', () => {}).write('x', done),
  () => eventsOf(fs.createWriteStream(null, { fd: fs.openSync('a') }).end('x')),
  () => { const stream = fs.createWriteStream('w').end(); stream.write('late'); return eventsOf(stream); },
  () => fs.createWriteStream('w').end().write(5),
  (done) => { const stream = fs.createWriteStream('w'); stream.write('abc'); stream.close((...args) => done(args, stream.bytesWritten, stream.fd)); },
  (done) => { const stream = fs.createWriteStream('w').on('ready', () => setImmediate(() => { stream.write('abc', done); stream.destroy(); })).on('error', () => {}); },
  () => { const stream = fs.createWriteStream('w').on('ready', () => setImmediate(() => { stream.write('abc'); stream.destroy(); })); return eventsOf(stream); },
  () => { const stream = fs.createWriteStream('w'); stream.write('abc'); stream.destroySoon(); return eventsOf(stream); },
  () => { const stream = fs.createWriteStream('w', { highWaterMark: 4 }); stream.on('drain', () => stream.end()); return Promise.all([stream.write('abc'), stream.write('de'), eventsOf(stream, 'open drain finish close')]); },
  () => eventsOf(fs.createReadStream('big').pipe(fs.createWriteStream('w'))).then(() => read('w') === read('big')),
  () => pipeline(fs.createReadStream('a'), new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) }), fs.createWriteStream('w')).then(() => read('w')),
  () => pipeline(fs.createReadStream('none'), fs.createWriteStream('w')),
  () => fsp.writeFile('w', fs.createReadStream('a')).then(() => read('w')),
  async () => { const handle = await fsp.open('a'); return [await eventsOf(handle.createReadStream({ start: 6 }).resume()), handle.fd]; },
  async () => { const handle = await fsp.open('w', 'w'); return [await eventsOf(handle.createWriteStream().end('by handle')), handle.fd, read('w')]; },
  async () => { const handle = await fsp.open('a'); const events = eventsOf(handle.createReadStream()); await handle.close(); return events; },
  () => eventsOf(fs.createWriteStream('w', { fs: { open: fs.open, close: fs.close, writev: fs.writev, write: (fd, bytes, offset, _, at, done) => fs.write(fd, bytes, offset, 1, at, done) } }).end('slow')).then(() => read('w')),
  () => fs.ReadStream('a', 'utf8').toArray(),
  () => eventsOf(fs.WriteStream('w').end()),
  () => new (class extends fs.ReadStream { push(chunk) { return super.push(chunk && chunk.reverse()); } })('a', 'utf8').toArray(),
  () => { function Old(path) { fs.ReadStream.call(this, path, 'utf8'); } inherits(Old, fs.ReadStream); const stream = new Old('a'); return Promise.all([stream instanceof Old, stream.toArray()]); },
);
