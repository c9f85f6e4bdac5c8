// Threads with a loop and an engine of their own.

const { absent } = require('./internal/errors');
const { isMainThread, parent, threadId } = require('./internal/thread');
const { MessageChannel, MessagePort, receiveMessageOnPort } = require('./worker_threads/port');
const { Worker, environmentData } = require('./worker_threads/worker');

module.exports = {
  isMainThread,
  isInternalThread: false,
  threadId,
  threadName: parent?.threadName ?? '',
  parentPort: parent?.port ?? null,
  workerData: parent ? parent.workerData : null,
  resourceLimits: {},
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  MessageChannel,
  MessagePort,
  Worker,
  receiveMessageOnPort,
  /** @type {(key: unknown) => unknown} */
  getEnvironmentData: (key) => environmentData.get(key),
  /** @type {(key: unknown, value?: unknown) => void} */
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
  ...absent('worker_threads', ['BroadcastChannel', 'markAsUncloneable', 'markAsUntransferable']),
  ...absent('worker_threads', ['moveMessagePortToContext', 'postMessageToThread']),
};
