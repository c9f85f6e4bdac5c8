// Filling, copying, slicing, comparing, searching and swapping.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const fresh = () => Buffer.from('abcdabcd');
console.log(fresh().fill(257, 1, 3), fresh().fill('é', 1), fresh().fill('0102', 5, 'hex'), fresh().fill('', 6));
console.log(fresh().fill(Uint8Array.of(1, 2, 3)), fresh().swap16(), fresh().swap32(), fresh().swap64());
const moved = fresh();
console.log(moved.copy(moved, 1, 0, 3), fresh().copy(moved, 6), fresh().copy(moved, 9), `${moved}`);
moved.slice(-2)[0] = 0x21;
console.log(`${moved}`, moved.slice(3, 1), moved.subarray(1, -5));

const text = fresh();
for (const value of ['bc', 98, Buffer.from('da'), '', 'x']) {
  const offsets = [undefined, 2, -3, -20, 20, null];
  console.log(offsets.map((at) => `${text.indexOf(value, at)}/${text.lastIndexOf(value, at)}`).join(' '));
}
console.log(text.includes('6364', 'hex'), text.indexOf('\u6362', 'utf16le'), text.lastIndexOf('\u6261', 'utf16le'));
console.log(text.equals(fresh()), text.equals(moved), text.compare(moved), text.compare(text, 0, 4, 4));
console.log(['b', 'ab', '', 'a'].map((word) => Buffer.from(word)).toSorted(Buffer.compare));
show(
  () => text.fill(1, 0, 9),
  () => text.fill('a', 'nope'),
  () => text.copy(),
  () => text.copy(moved, -1),
  () => text.copy(moved, 0, 9),
  () => text.compare(moved, 0, 9),
  () => text.equals('a'),
  () => text.indexOf({}),
  () => text.subarray(1).swap32(),
);
