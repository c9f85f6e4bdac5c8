// Characters that span chunks come out whole.

const { StringDecoder } = require('node:string_decoder');

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

function decodeInSteps(bytes, encoding, step) {
  const decoder = new StringDecoder(encoding);
  const pieces = [];
  for (let start = 0; start < bytes.length; start += step) {
    pieces.push(decoder.write(bytes.subarray(start, start + step)));
  }
  return JSON.stringify([decoder.encoding, ...pieces, decoder.end()]);
}

const text = 'aé€😀';
for (const step of [1, 2, 4]) {
  for (const encoding of [undefined, 'base64', 'base64url', 'hex', 'binary']) {
    console.log(decodeInSteps(Buffer.from(text), encoding, step));
  }
  console.log(decodeInSteps(Buffer.from(text, 'utf16le'), 'ucs2', step * 2));
  console.log(decodeInSteps(Buffer.from([0xe2, 0x82, 0x61, 0xff, 0x80, 0xf0, 0x9f]), 'utf8', step));
}
console.log(decodeInSteps(Buffer.from('aé€', 'utf16le').subarray(0, 5), 'utf16le', 1));
const decoder = new StringDecoder();
const reused = Uint8Array.of(0xc3);
decoder.write(reused);
reused[0] = 0xa9;
show(
  () => decoder.end(new DataView(reused.buffer)),
  () => decoder.write('as it is'),
  () => decoder.write(1),
  () => new StringDecoder('nope'),
);
