// Buffers are copied or moved by structuredClone, and a failure moves none.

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
const views = [new Uint8Array(memory, 1, 2), new Uint16Array(memory, 2), new DataView(memory, 3), memory];
const copy = structuredClone(views);
views[0][0] = 9;
console.log(copy[0], copy[1], copy[2].byteOffset, copy.slice(0, 3).every((view) => view.buffer === copy[3]));

const shared = new Int32Array(new SharedArrayBuffer(4));
structuredClone(shared)[0] = 7;
const growing = structuredClone(new Uint8Array(new ArrayBuffer(1, { maxByteLength: 4 })));
growing.buffer.resize(3);
console.log(shared, growing);

const spent = new ArrayBuffer(1);
structuredClone(0, { transfer: new Set([spent]) });
show(
  () => structuredClone(Symbol('s'), { transfer: [memory] }),
  () => structuredClone(0, { transfer: [memory, memory] }),
  () => structuredClone(0, { transfer: [memory, spent] }),
  () => structuredClone(0, { transfer: [memory, views[0]] }),
  () => structuredClone(0, { transfer: [shared.buffer] }),
  () => structuredClone(0, { transfer: [1] }),
  () => structuredClone(0, { transfer: 1 }),
  () => structuredClone(0, 1),
  () => structuredClone(spent),
  () => structuredClone(),
);
console.log(memory.detached, spent.detached);
const moved = structuredClone(views, { transfer: [memory] });
console.log(moved[0], moved[3], moved[0].buffer === moved[3], memory.detached, views[0].length);
