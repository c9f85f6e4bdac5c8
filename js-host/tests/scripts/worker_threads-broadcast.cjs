// BroadcastChannel, within a thread and between threads.
const { BroadcastChannel, receiveMessageOnPort } = require('worker_threads');
const { eventsOf, start } = require('./workers/run.cjs');

const next = (channel) => new Promise((resolve) => channel.addEventListener('message', resolve, { once: true }));
function attempt(call) {
  try {
    call();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

(async () => {
  const [first, second, third, other] = ['news', 'news', 'news', 1].map((name) => new BroadcastChannel(name));
  console.log(first instanceof EventTarget, other.name, first.on, first);
  other.onmessage = first.onmessage = ({ data }) => console.log('heard', data);
  first.postMessage({ bytes: new Uint8Array([1]) });
  const [a, b] = await Promise.all([second, third].map(next));
  console.log(a.constructor.name, a.target === second, a.data, a.data.bytes.buffer === b.data.bytes.buffer);
  second.postMessage('taken');
  console.log(receiveMessageOnPort(third));
  await next(first);
  attempt(() => new BroadcastChannel());
  attempt(() => first.postMessage());
  attempt(() => first.postMessage(Symbol.iterator));
  for (const channel of [second, second, third]) channel.close();
  attempt(() => second.postMessage(1));

  const worker = start(({ BroadcastChannel }) => {
    const channel = new BroadcastChannel('news');
    channel.onmessage = ({ data }) => channel.close(channel.postMessage(data + 1));
    channel.postMessage('ready');
  });
  const events = eventsOf(worker);
  await next(first);
  first.postMessage(1);
  await next(first);
  console.log(await events, other.unref() === other);
  setTimeout(() => first.close(console.log('closing')), 1).unref();
})();
