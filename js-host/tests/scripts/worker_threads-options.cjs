// What a worker can be started from, and with.
const threads = require('worker_threads');
const { pathToFileURL } = require('url');
const { showAll, start } = require('./workers/run.cjs');

const { Worker } = threads;
console.log(threads.isMainThread, threads.threadId, threads.parentPort, threads.workerData, threads.resourceLimits);
for (const args of [
  [],
  ['a.js'],
  ['file:///a.js'],
  [new URL('http://a/')],
  [1, { eval: true }],
  [new URL('file:///a'), { eval: true }],
].concat(
  [
    { env: 1 },
    { argv: 1 },
    { execArgv: 1 },
    { name: 1 },
    { workerData: Symbol.iterator },
    { workerData: new MessageChannel().port1 },
  ].map((options) => ['', { ...options, eval: true }]),
)) {
  try {
    new Worker(...args);
  } catch (error) {
    console.log(error.name, error.code);
  }
}

process.env.INHERITED = 'yes';
threads.setEnvironmentData('key', { a: 1 });
const tellEnv = ({ parentPort }) =>
  parentPort.postMessage([process.env.INHERITED, process.env.A, (process.env.B = 'b')]);
const modulePath = `${__dirname}/workers/module.mjs`;
const missing = new Worker('./no-such-file.js');
process.once('worker', (worker) => console.log('worker event', worker instanceof Worker));
const named = start(
  ({ parentPort, threadId, threadName, isMainThread, workerData, getEnvironmentData, resourceLimits }) =>
    parentPort.postMessage([
      threadId > 0,
      threadName,
      isMainThread,
      workerData,
      getEnvironmentData('key'),
      process.argv.slice(1),
      process.execArgv,
      resourceLimits.stackSizeMb,
    ]),
  { name: 'named', argv: [1, 'a'], execArgv: ['--no-warnings'] },
);
const missed = new Promise((resolve) => missing.on('error', resolve));

showAll([
  named,
  start(tellEnv),
  start(tellEnv, { env: { A: 1 } }),
  start(({ parentPort }) => parentPort.postMessage([__filename, __dirname, require.main === module, typeof exports])),
  new Worker(modulePath, { workerData: new Map([[1, 2n]]) }),
  new Worker(pathToFileURL(modulePath), { workerData: 'throw' }),
  new Worker(modulePath, { workerData: 'stall' }),
  new Worker('import { parentPort } from "node:worker_threads"; parentPort.postMessage(await 1);', { eval: true }),
  new Worker('import("node:worker_threads").then(({ parentPort }) => parentPort.postMessage(2))', { eval: true }),
  new Worker(
    new URL('data:text/javascript,import { parentPort } from "node:worker_threads"; parentPort.postMessage(3)'),
  ),
]).then(async () =>
  console.log(process.env.B, named.threadId, named.threadName, named.resourceLimits, (await missed).code),
);
