// Each tick that throws ends its drain, so the ticks that are left follow the callbacks one by one.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => {});
port1.once('message', () => console.log('message'));
port2.postMessage(0);
for (const number of [1, 2, 3, 4]) {
  process.nextTick(() => {
    console.log('tick', number);
    if (number < 4) throw new Error('from a tick');
  });
}
