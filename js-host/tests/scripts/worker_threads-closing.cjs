// Closing a port while messages and ticks are under way.

const { MessageChannel, receiveMessageOnPort } = require('node:worker_threads');

const cases = {
  'in its listener': (sender, receiver, message) => message === 1 && receiver.close(),
  'in a tick': (sender, receiver, message) => message === 1 && process.nextTick(() => receiver.close()),
  'in a microtask': (sender, receiver, message) => message === 1 && queueMicrotask(() => receiver.close()),
  'by its sender': (sender, receiver, message) => message === 1 && [sender.close(), sender.postMessage(4)],
  'and posted to': (sender, receiver, message) => message === 1 && [receiver.close(), sender.postMessage(4)],
  'before its visit': (sender, receiver, message) => {
    if (message !== 0) return;
    receiver.close();
    console.log(receiveMessageOnPort(receiver));
  },
};

(async () => {
  for (const [name, act] of Object.entries(cases)) {
    const [{ port1: sender, port2: receiver }, seen] = [new MessageChannel(), []];
    receiver.on('message', (message) => {
      seen.push(message);
      process.nextTick(() => seen.push('tick'));
      queueMicrotask(() => seen.push('microtask'));
      act(sender, receiver, message);
    });
    const closing = Object.entries({ sender, receiver }).map(
      ([side, port]) => new Promise((done) => port.on('close', () => done(seen.push(side))).ref()),
    );
    for (const message of [1, 2, 3]) sender.postMessage(message);
    act(sender, receiver, 0);
    await Promise.all(closing);
    console.log(name, seen.join(' '));
  }
})();
