// After a file call's callback has thrown, a port's message comes before the ticks that were left.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => console.log('caught'));
port1.once('message', () => console.log('message')).unref();
// In the first turn Node may have callbacks of its own, which bring a drain.
process.once('beforeExit', () => {
  port1.ref();
  require('fs').stat('.', () => {
    process.nextTick(console.log, 'tick');
    port2.postMessage(0);
    throw new Error('from stat');
  });
});
