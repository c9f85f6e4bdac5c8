// After a handled throw from a listener, the port's other messages wait for the next poll.
process.on('uncaughtException', (error) => console.log('caught', error.message));
const { port1, port2 } = new MessageChannel();
port1.on('message', (name) => {
  console.log('message', name);
  if (name === 'b') return port1.close();
  queueMicrotask(() => console.log('microtask'));
  setImmediate(() => console.log('immediate'));
  throw new Error(name);
});
port2.postMessage('a');
port2.postMessage('b');
