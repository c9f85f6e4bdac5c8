// Text in and out of buffers, in every encoding.

const buffer = require('node:buffer');

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const text = 'aé€😀';
for (const encoding of ['utf8', 'UTF-16LE', 'ucs2', 'latin1', 'binary', 'ascii']) {
  const bytes = Buffer.from(text, encoding);
  console.log(encoding, bytes, Buffer.byteLength(text, encoding), JSON.stringify(bytes.toString(encoding)));
  console.log([1, 2, 5, 9].map((size) => Buffer.alloc(size).write(text, encoding)));
}
for (const encoding of ['hex', 'base64', 'base64url']) {
  const digits = Buffer.from([251, 255, 254, 1]).toString(encoding);
  console.log(digits, Buffer.from(digits, encoding), Buffer.byteLength(digits, encoding));
}
console.log(Buffer.from('1ag123', 'hex'), Buffer.from('abc', 'hex'), Buffer.from('Y W\nJj', 'base64'));
console.log(Buffer.from('YQ==YQ==', 'base64'), Buffer.from('\ud800'), Buffer.from('\ud800', 'utf16le'));
console.log(escape(Buffer.from([0xef, 0xbb, 0xbf, 0xff, 0xe2, 0x82, 0x61])));
const letters = Buffer.from('abcdef');
console.log([letters.toString('utf8', -1, 3), letters.toString(undefined, 4, 99), letters.toString('hex', 3, 1)]);
console.log(letters.write('XYZ', 1, 2), letters.write('2121', 5, 'hex'), `${letters}`);
console.log(['utf-8', 'HEX', '', 'utf32', undefined].map(Buffer.isEncoding));
console.log(buffer.isUtf8(Buffer.from(text)), buffer.isUtf8(Uint8Array.of(255).buffer), buffer.isAscii(letters));
console.log(btoa('é!'), atob(' 6S E= '), buffer.transcode(Buffer.from(text), 'utf8', 'latin1'));
buffer.INSPECT_MAX_BYTES = 2;
console.log(letters, buffer.kMaxLength, buffer.constants);
show(
  () => letters.toString('nope'),
  () => letters.write('a', 7),
  () => letters.write(1),
  () => Buffer.byteLength(1),
  () => buffer.isUtf8('a'),
  () => buffer.atob('a'),
  () => buffer.atob('a*'),
  () => buffer.btoa('€'),
);

const parsed = Buffer.alloc(6, '-');
console.log(parsed.utf8Write('é!', 1), parsed.latin1Slice(0, 3), parsed.utf8Slice(1), parsed.hexSlice());
