// TextEncoder, and TextDecoder with its labels and options.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const encoder = new TextEncoder();
console.log(encoder, encoder.encode('é\ud800'), encoder.encode(), `${encoder}`);
for (const size of [0, 2, 3, 6, 7, 20]) console.log(encoder.encodeInto('aé😀b', new Uint8Array(size)));

const marked = encoder.encode('\ufeff€a');
const decoder = new TextDecoder();
console.log(decoder, [...marked].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })));
console.log([decoder.decode(), decoder.decode(marked.buffer), decoder.decode(marked.subarray(3, 5))]);
console.log(new TextDecoder('utf8', { ignoreBOM: true }).decode(marked).length);
for (const label of [' Latin1 ', 'utf-16', 'utf-16be', 'koi8-r', 'sjis', 'gbk']) {
  const other = new TextDecoder(label);
  console.log(other.encoding, escape(other.decode(Uint8Array.of(0xb0, 0xa1))));
}
const strict = new TextDecoder('utf-8', { fatal: true });
show(
  () => strict.decode(Uint8Array.of(0xe2)),
  () => strict.decode(marked),
  () => strict.decode('text'),
  () => new TextDecoder('nope'),
  () => new TextDecoder('iso-2022-kr'),
  () => new TextDecoder('utf8', 1),
  () => encoder.encodeInto('a', []),
);
