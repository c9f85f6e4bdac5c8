// What this thread was started with.

module.exports = {
  isMainThread: true,
  threadId: 0,
  /** @type {string[]} As in `process.execArgv`. */
  options: [],
  /** @type {string[]} The script and its arguments. */
  args: [],
  /** @type {[string, string][] | undefined} A worker's copy of the environment. */
  env: undefined,
  /** @type {any} How a worker reaches its parent: see `worker_threads/inside`. */
  parent: undefined,
};
