// A timer that was cleared still brings a drain when it is due, which runs what a throw has left.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => console.log('caught'));
process.once('beforeExit', () => {
  port1.once('message', () => console.log('message'));
  port2.postMessage(0);
  clearTimeout(setTimeout(() => {}, 1));
  for (const end = Date.now() + 4; Date.now() < end; );
  queueMicrotask(() => console.log('microtask'));
  throw new Error('from beforeExit');
});
