// The ways to make a buffer, and which of them share memory.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const memory = Uint8Array.of(1, 2, 3, 4).buffer;
const shared = Buffer.from(memory, 1, 2);
const copied = Buffer.from(shared);
shared[0] = 9;
console.log(memory, shared, copied, shared.byteOffset, Buffer.from(new SharedArrayBuffer(2)));
console.log(Buffer.from([257, -1, 1.5, '7']), Buffer.from(Uint16Array.of(258)), Buffer.from({ length: 2, 0: 5 }));
console.log(Buffer.from(Object('ab')), Buffer.from({ [Symbol.toPrimitive]: () => '6364' }, 'hex'), Buffer.of(1, 2));
console.log(JSON.stringify(copied), Buffer.from(JSON.parse(JSON.stringify(copied))));
console.log(Buffer.alloc(2), Buffer.alloc(5, 'ab'), Buffer.alloc(3, 'YQ==', 'base64'), Buffer.allocUnsafe(3).length);
console.log(Buffer.concat([shared, copied]), Buffer.concat([shared, copied], 3), Buffer.concat([shared], 4));
console.log(Buffer.copyBytesFrom(Uint16Array.of(1, 2, 3), 1, 1), Buffer.concat([]));
console.log(Buffer.isBuffer(shared), Buffer.isBuffer(new Uint8Array(1)), shared instanceof Uint8Array);
console.log(shared.constructor === Buffer, shared.map((byte) => byte * 2), shared.subarray(1) instanceof Buffer);
console.log(Buffer.alloc(51), Object.assign(Buffer.from('a'), { note: { x: 1 } }));
show(
  () => Buffer.from(1),
  () => Buffer.from({}),
  () => Buffer.from('a', 'nope'),
  () => Buffer.from(memory, 5),
  () => Buffer.from(memory, 1, 4),
  () => Buffer.alloc(-1),
  () => Buffer.alloc('1'),
  () => Buffer.alloc(2, 'x', 'hex'),
  () => Buffer.concat([shared, 'a']),
  () => Buffer.concat([shared], 1.5),
  () => Buffer.copyBytesFrom([]),
);
