const { Readable } = require('node:stream');
const { promisify } = require('node:util');
const zlib = require('node:zlib');

const text = 'Grüße, '.repeat(200_000);
const failure = (call) => Promise.try(call).then(String, (error) => `${error.code} ${error.message}`);

(async () => {
  for (const [pack, unpack] of [['gzip', 'gunzip'], ['deflate', 'inflate'], ['deflateRaw', 'inflateRaw'], ['gzip', 'unzip'], ['deflate', 'unzip']]) {
    const packed = await promisify(zlib[pack])(text, { level: 1 });
    const back = [zlib[`${unpack}Sync`](packed), await promisify(zlib[unpack])(zlib[`${pack}Sync`](text))];
    console.log(pack, packed.length < 50_000, back.map((bytes) => String(bytes) === text), zlib[`${unpack}Sync`](zlib[`${pack}Sync`]('')).length);
  }
  const known = Buffer.from('H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==', 'base64');
  console.log(String(zlib.gunzipSync(Buffer.concat([known, known, Buffer.alloc(4)]))), zlib.crc32('lo', zlib.crc32('hel')));
  console.log(await failure(() => zlib.gunzipSync(known.subarray(0, 20))), await failure(() => promisify(zlib.inflate)('nonsense')));
  console.log(await failure(() => promisify(zlib.gunzip)(zlib.gzipSync(text), { maxOutputLength: 100 })));
  const dictionary = Buffer.from('hello world');
  const short = zlib.deflateSync('hello world', { dictionary });
  console.log(String(zlib.inflateSync(short, { dictionary })), await failure(() => zlib.inflateSync(short)));
  const chunks = await Readable.from([text, text]).pipe(zlib.createGzip()).pipe(zlib.createGunzip()).toArray();
  console.log(String(Buffer.concat(chunks)) === text + text);
  const open = zlib.createDeflateRaw();
  open.write('so far');
  open.flush(zlib.constants.Z_SYNC_FLUSH, () => console.log(String(zlib.inflateRawSync(open.read(), { finishFlush: zlib.constants.Z_SYNC_FLUSH }))));
})();
