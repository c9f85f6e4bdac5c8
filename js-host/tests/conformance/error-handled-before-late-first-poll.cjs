// After a `beforeExit` listener has thrown, a message comes before the microtasks that were left.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => console.log('caught'));
process.once('beforeExit', () => {
  port1.once('message', () => console.log('message'));
  port2.postMessage(0);
  queueMicrotask(() => console.log('microtask'));
  throw new Error('from beforeExit');
});
