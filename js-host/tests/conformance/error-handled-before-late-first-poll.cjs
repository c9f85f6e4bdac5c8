// If `beforeExit` comes before the first poll, that poll has no drain before its ports.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => console.log('caught'));
process.once('beforeExit', () => {
  port1.once('message', () => console.log('message'));
  port2.postMessage(0);
  queueMicrotask(() => console.log('microtask'));
  throw new Error('from beforeExit');
});
