// Reading and writing through descriptors and file handles.
const fs = require('node:fs');
const fsp = require('node:fs/promises');
const { enterScratch, show } = require('./io/kit.cjs');

enterScratch();
fs.writeFileSync('a', 'hello world');
const fd = fs.openSync('a', 'r+');
const { promisify } = require('node:util');

async function withHandle(flags, work) {
  const handle = await fsp.open('h', flags);
  return Promise.resolve(work(handle)).finally(() => handle.close());
}

show(
  (done) => fs.read(fd, Buffer.alloc(4), 1, 3, null, done),
  (done) => fs.read(fd, Buffer.alloc(4), 0, 4, 6n, done),
  (done) => fs.read(fd, Buffer.alloc(4), { length: 2 }, done),
  (done) => fs.read(fd, { buffer: Buffer.alloc(2), position: 0 }, done),
  (done) => fs.read(fd, (error, count, buffer) => done(count, buffer.length)),
  (done) => fs.read(fd, Buffer.alloc(2), done),
  (done) => fs.read(fd, Buffer.alloc(2), 0, 0, 0, done),
  (done) => fs.read(999, Buffer.alloc(2), 0, 1, 0, done),
  (done) => fs.write(999, 'x', done),
  () => promisify(fs.read)(fd, new Uint16Array(1), 0, 2, 0),
  () => fs.readSync(fd, Buffer.alloc(4), 0, 5),
  () => fs.readSync(fd, Buffer.alloc(4), -1, 1),
  () => fs.readSync(fd, Buffer.alloc(0), 0, 1),
  () => fs.readSync(fd, Buffer.alloc(4), 0, 1, -2),
  () => fs.readSync(fd, Buffer.alloc(4), 0, 1, '1'),
  () => fs.readSync(fd, Buffer.alloc(4), 0, 1, 2 ** 53 - 1),
  () => fs.readSync(fd, Buffer.alloc(4), 0, 1, 2n ** 60n),
  () => fs.readSync(fd, 'text'),
  () => fs.readSync('1', Buffer.alloc(1)),
  (done) => fs.readv(fd, [Buffer.alloc(2), Buffer.alloc(20).subarray(0, 3)], 1, done),
  () => fs.readvSync(fd, [Buffer.alloc(20), Buffer.alloc(3)], 0),
  (done) => fs.write(fd, 'é', 0, done),
  (done) => fs.write(fd, '4142', 2, 'hex', done),
  (done) => fs.write(fd, Buffer.from('xyz'), 1, done),
  (done) => fs.write(fd, Buffer.from('xyz'), { offset: 1, length: 1, position: 4 }, done),
  (done) => fs.write(fd, '', done),
  (done) => fs.writev(fd, [Buffer.from('1'), Buffer.from('2')], done),
  (done) => fs.writev(fd, [], done),
  () => fs.writeSync(fd, 'p', 'not a position'),
  () => fs.writeSync(fd, Buffer.from('q'), 0, 1, -5),
  () => fs.writeSync(fd, Buffer.from('q'), 0, 2),
  () => fs.writeSync(fd, Buffer.from('q'), 2),
  () => fs.writeSync(fd, 5),
  () => fs.writevSync(fd, ['x']),
  () => fs.readFileSync('a', 'utf8'),
  () => [fs.ftruncateSync(fd, 3), fs.fsyncSync(fd), fs.fdatasyncSync(fd), fs.fchmodSync(fd, 0o600), fs.futimesSync(fd, 1, 2), fs.fstatSync(fd).mtimeMs],
  (done) => fs.close(fd, done),
  () => fs.closeSync(999),
  () => fs.fstatSync(-1),
  () => fs.writeSync(fs.openSync('a'), 'x'),
  () => fs.readSync(fs.openSync('a', 'a'), Buffer.alloc(1)),
  () => fs.ftruncateSync(fs.openSync('a')),
  () => fs.openSync('a', fs.constants.O_DIRECTORY),
  () => fs.openSync('a', 3).constructor.name,
  () => fs.openSync('a', 'r', 'x'),
  (done) => fs.open('a', (error, opened) => done(error, typeof opened)),
  () => { const log = fs.openSync('a', 'a'); fs.writeSync(log, 'end', 0); return fs.readFileSync('a', 'utf8'); },
  () => fs.writeSync(1, 'direct\n'),
  () => fs.readFileSync(0, 'utf8'),
  () => fsp.open('none'),
  () => withHandle('w+', async (h) => [await h.write('one\ntwo\r\n'), await h.write(Buffer.from('three')), await h.writev([Buffer.from('\n')])]),
  () => withHandle('r', async (h) => [await h.read(Buffer.alloc(2), 0, 2), await h.read({ buffer: Buffer.alloc(1) }), await h.readv([Buffer.alloc(1)]), await h.readFile('utf8'), (await h.read()).bytesRead]),
  () => withHandle('r', (h) => h.read(Buffer.alloc(2), null, null, null)),
  () => withHandle('r', (h) => h.write('x')),
  () => withHandle('r', (h) => fsp.readFile(h, 'utf8')),
  () => withHandle('a', async (h) => [await h.appendFile('4'), await fsp.appendFile(h, '5'), await h.sync(), await h.datasync(), (await h.stat()).size]),
  () => withHandle('r+', async (h) => [await h.truncate(2), await h.chmod(0o600), await h.utimes(1, 1), await h.writeFile(['x']), fs.readFileSync('h', 'utf8')]),
  () => withHandle('r', async (h) => [await h.close(), h.fd, await h.close(), await h.stat()]),
  () => withHandle('r', async (h) => { await h.close(); return h.readFile(); }),
  () => withHandle('r', async (h) => { await h.close(); return h.createReadStream(); }),
  () => withHandle('r', (h) => Promise.all([h.readFile('utf8'), h.close()])),
  () => withHandle('r', (h) => fs.readFileSync(h.fd, 'utf8')),
);
