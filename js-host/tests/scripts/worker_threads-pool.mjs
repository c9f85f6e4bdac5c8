// A pool of workers that run this same file, and replace those that fail.
import { once } from 'node:events';
import { Worker, isMainThread, parentPort } from 'node:worker_threads';

const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

async function serve(tasks, results) {
  let worker = new Worker(new URL(import.meta.url));
  for (const task of tasks) {
    worker.postMessage(task);
    try {
      [results[task]] = await once(worker, 'message');
    } catch (error) {
      results[task] = error.message;
      worker = new Worker(import.meta.filename);
    }
  }
  return worker.terminate();
}

if (isMainThread) {
  const [tasks, results] = [Array(16).keys(), []];
  await Promise.all([1, 2, 3].map(() => serve(tasks, results)));
  console.log(results.join());
} else {
  parentPort.on('message', (task) => {
    if (task % 7 === 6) throw new Error(`no ${task}`);
    parentPort.postMessage(fibonacci(task));
  });
}
