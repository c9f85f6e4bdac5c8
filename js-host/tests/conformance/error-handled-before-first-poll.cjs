// The first poll has no drain before its ports, so what a throw has left comes after the message.
const { port1, port2 } = new MessageChannel();
process.on('uncaughtException', () => console.log('caught'));
port1.once('message', () => console.log('message'));
require('net').connect(`${__filename}.missing`).on('error', () => {
  process.nextTick(console.log, 'tick');
  port2.postMessage(0);
  throw new Error('from a pending callback');
});
