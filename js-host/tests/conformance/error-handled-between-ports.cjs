// After a port's listener has thrown, the next port's message comes before the microtasks that were left.
const [first, second] = [new MessageChannel(), new MessageChannel()];
process.on('uncaughtException', () => console.log('caught'));
second.port1.once('message', () => console.log('second port'));
first.port1.once('message', () => {
  second.port2.postMessage(0);
  queueMicrotask(() => console.log('microtask'));
  throw new Error('from the first port');
});
first.port2.postMessage(0);
