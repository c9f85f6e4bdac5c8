// Threads with a loop and an engine of their own.

const { isMarkedAsUntransferable, markAsUncloneable, markAsUntransferable } = require('./internal/clone/marks');
const { absent } = require('./internal/errors');
const { isMainThread, parent, threadId } = require('./internal/thread');
const { BroadcastChannel } = require('./worker_threads/broadcast');
const { SHARE_ENV } = require('./worker_threads/options');
const { MessageChannel, MessagePort, receiveMessageOnPort } = require('./worker_threads/port');
const { Worker, environmentData } = require('./worker_threads/worker');

module.exports = {
  isMainThread,
  isInternalThread: false,
  threadId,
  threadName: parent?.threadName ?? '',
  parentPort: parent?.port ?? null,
  workerData: parent ? parent.workerData : null,
  resourceLimits: parent?.resourceLimits ?? {},
  SHARE_ENV,
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  Worker,
  isMarkedAsUntransferable,
  markAsUncloneable,
  markAsUntransferable,
  receiveMessageOnPort,
  /** @type {(key: unknown) => unknown} */
  getEnvironmentData: (key) => environmentData.get(key),
  /** @type {(key: unknown, value?: unknown) => void} */
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
  locks: absent('worker_threads.locks', ['query', 'request']),
  ...absent('worker_threads', ['moveMessagePortToContext', 'postMessageToThread']),
};
