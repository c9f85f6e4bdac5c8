// Ports: listening, closing, references, and travelling in messages.
const { MessageChannel, MessagePort, receiveMessageOnPort } = require('worker_threads');
const { once } = require('events');
const { eventsOf, start } = require('./workers/run.cjs');

function attempt(call) {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

(async () => {
  let { port1, port2 } = new MessageChannel();
  console.log(
    port1 instanceof EventTarget,
    `${port1}`,
    port1.hasRef(),
    port1.ref(),
    port1.hasRef(),
    port1.unref(),
    port1.onmessage,
  );
  attempt(() => new MessagePort());
  attempt(() => port1.postMessage());
  for (const transfer of [
    1,
    'ab',
    {},
    null,
    [1],
    [{}],
    { transfer: 1 },
    [port1],
    { transfer: [port1] },
    new Set([port1]),
  ]) {
    attempt(() => void port1.postMessage(0, transfer));
  }
  attempt(() => port1.postMessage(port2));
  attempt(() => receiveMessageOnPort({}));
  console.log(receiveMessageOnPort(port2), receiveMessageOnPort(port2), receiveMessageOnPort(port2));

  const [buffer, inner] = [new Uint8Array([1, 2]).buffer, new MessageChannel()];
  inner.port1.postMessage('travels along');
  const sentPortClosed = once(inner.port2, 'close');
  port1.postMessage({ buffer, port: inner.port2 }, { transfer: [buffer, inner.port2] });
  const event = await new Promise((resolve) => (port2.onmessage = resolve));
  console.log(
    event.constructor.name,
    event.type,
    event.target === port2,
    event.ports[0] === event.data.port,
    event.data.buffer,
    buffer.byteLength,
  );
  console.log(await once(event.data.port, 'message'), port2.hasRef());
  await sentPortClosed;
  await new Promise(setImmediate);
  attempt(() => port1.postMessage(0, [inner.port2]));
  port2.onmessage = null;
  console.log(port2.hasRef());

  for (const value of [undefined, null, 3]) port1.postMessage(value);
  port2.on('message', (value) => console.log('value', value));
  port2.addEventListener('message', ({ data }) => console.log('data', data));
  port1.close(() => console.log('closed'));
  port1.postMessage('dropped');
  await once(port2, 'close');
  console.log(port2.hasRef(), port2.close());

  ({ port1, port2 } = new MessageChannel());
  port1.postMessage(1);
  port1.postMessage(2);
  console.log(await once(port2, 'message'));
  await new Promise((resolve) => setTimeout(resolve, 1));
  console.log(receiveMessageOnPort(port2));
  const worker = start(
    ({ workerData: port, parentPort }) => {
      port.once('message', (bytes) => port.postMessage(bytes.reverse(), [bytes.buffer]));
      parentPort.on('message', () => parentPort.close()).on('close', () => process.exit(6));
    },
    { workerData: port2, transferList: [port2] },
  );
  port1.postMessage(Buffer.alloc(3, 'abc'));
  console.log(await once(port1, 'message'));
  worker.postMessage('close');
  console.log(await Promise.all([eventsOf(worker), once(port1, 'close').then(() => 'closed with its thread')]));

  ({ port1, port2 } = new MessageChannel());
  port2.on('message', (value) => port2.close(console.log('closing at', value)));
  for (const value of [1, 2]) port1.postMessage(value);
  await once(port2, 'close');
  console.log(new MessageEvent('a').data, new MessageEvent('a', { data: undefined, origin: 1 }).origin);
  new MessageChannel().port1.on('message', () => {}).unref();
})();
