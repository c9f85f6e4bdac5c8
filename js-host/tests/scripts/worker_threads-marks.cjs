// Objects that are marked to stay in their thread, and an environment that is shared.
const { SHARE_ENV, isMarkedAsUntransferable, markAsUncloneable, markAsUntransferable } = require('worker_threads');
const { eventsOf, start } = require('./workers/run.cjs');

function attempt(value, transfer) {
  try {
    console.log(structuredClone(value, { transfer }));
  } catch (error) {
    console.log(error.name, error.message);
  }
}

const [buffer, { port1 }, object, list] = [new ArrayBuffer(1), new MessageChannel(), { a: 1 }, [1]];
for (const value of [buffer, port1, 1, null]) {
  console.log(isMarkedAsUntransferable(value), markAsUntransferable(value), isMarkedAsUntransferable(value));
}
attempt(buffer, [buffer]);
attempt(port1, [port1]);
attempt(buffer);
for (const value of [object, list, buffer, new Map(), 1]) {
  markAsUncloneable(value);
  attempt({ value });
}

const { env } = process;
env.NUMBER = 1;
env.NOTHING = undefined;
env[''] = 'nameless';
console.log(
  env.NUMBER,
  env.NOTHING,
  env[''],
  'NUMBER' in env,
  delete env.NUMBER,
  env.NUMBER,
  env.hasOwnProperty('NOTHING'),
);
console.log(structuredClone(env).NOTHING, Object.getOwnPropertyDescriptor(env, 'NOTHING'));
for (const change of [
  () => (env[Symbol.iterator] = 1),
  () => Object.defineProperty(env, 'A', { value: 1 }),
  () => Object.defineProperty(env, 'A', { get: () => 1 }),
]) {
  try {
    change();
  } catch (error) {
    console.log(error.name, error.code);
  }
}

const worker = start(
  ({ parentPort }) => {
    parentPort.once('message', () => {
      process.env.FROM_WORKER = process.env.FROM_PARENT + 1;
      delete process.env.NOTHING;
    });
  },
  { env: SHARE_ENV },
);
env.FROM_PARENT = 'a';
worker.postMessage('go');
eventsOf(worker).then((events) => {
  console.log(events, env.FROM_WORKER, Object.keys(env).includes('NOTHING'));
  console.log(require('child_process').execSync('echo $FROM_WORKER', { encoding: 'utf8' }));
  for (const name of Object.keys(env)) if (name !== 'FROM_WORKER') delete env[name];
  console.log(env, JSON.stringify(env));
});
