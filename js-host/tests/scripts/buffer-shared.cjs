// Bytes in shared memory. While a worker rewrites them any text is right, and a crash is not.
const { isUtf8 } = require('buffer');
const { Worker, isMainThread, workerData } = require('worker_threads');

if (isMainThread) {
  const still = Buffer.from(new SharedArrayBuffer(100000));
  still.write('abcdefghijklmnopqrstuvwxyz');
  console.log([0, 1, 4, 7].map((start) => still.toString('latin1', start, 23)));
  for (const at of [1020, 1026, 8220, 50000, 98970, 99996]) {
    still.write('mark', at);
    console.log(still.indexOf('mark'), still.lastIndexOf('mark'), still.indexOf('mark', at + 1));
    still.fill(0, at, at + 4);
  }

  const bytes = Buffer.from(new SharedArrayBuffer(256));
  const worker = new Worker(__filename, { workerData: bytes.buffer });
  worker.once('message', () => {
    const decoder = new TextDecoder();
    for (let round = 0; round < 20000; round++) {
      decoder.decode(bytes);
      bytes.toString(round % 2 ? 'utf8' : 'latin1');
      isUtf8(bytes);
    }
    console.log('decoded');
    worker.terminate();
  });
} else {
  require('worker_threads').parentPort.postMessage('writing');
  for (const bytes = new Uint8Array(workerData); ; bytes.fill(97)) bytes.fill(0xe9);
}
