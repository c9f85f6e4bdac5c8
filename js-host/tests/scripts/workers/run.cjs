// Runs a function in a worker.
const { Worker } = require('worker_threads');

const start = (body, options) => new Worker(`(${body})(require('worker_threads'))`, { ...options, eval: true });

/** Resolves to all that a worker has emitted. An error can overtake messages, so it is listed after them. */
function eventsOf(worker) {
  const [events, errors] = [[], []];
  worker.on('message', (message) => events.push(message));
  worker.on('error', (error) =>
    errors.push({ error: error instanceof Error ? [error.name, error.message, { ...error }] : error }),
  );
  return new Promise((resolve) => worker.on('exit', (code) => resolve([...events, ...errors, `exit ${code}`])));
}

/** Prints the events of workers that run side by side, in the order given. */
async function showAll(workers) {
  for (const events of await Promise.all(workers.map(eventsOf)))
    console.dir(events, { depth: 5, breakLength: Infinity });
}

module.exports = { eventsOf, showAll, start };
