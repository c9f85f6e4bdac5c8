// Mapping a stream with several calls under way at once, the results in the order of the input.

const { AbortError } = require('../internal/errors');
const { Queue } = require('../internal/queue');

/** A result that is left out. */
const SKIP = Symbol('skip');
const END = Symbol('end');

/** Where one party waits until another has done something. */
class Gate {
  #open;

  wait() {
    return new Promise((resolve) => (this.#open = resolve));
  }

  open() {
    this.#open?.();
  }
}

/**
 * @param {AsyncIterable<any>} source
 * @param {Function} fn
 * @param {any} signal
 * @param {number} concurrency The most calls that may be under way.
 * @param {number} capacity The most results, settled or not, that may wait for the consumer.
 * @returns {AsyncGenerator<any>}
 */
async function* mapConcurrently(source, fn, signal, concurrency, capacity) {
  const results = new Queue();
  const producer = new Gate();
  const consumer = new Gate();
  let running = 0;
  let isStopped = false;

  const hasRoom = () => running < concurrency && results.size < capacity;
  const wakeProducer = () => !isStopped && hasRoom() && producer.open();

  function enqueue(result) {
    const onSettled = (hasFailed) => () => {
      isStopped ||= hasFailed;
      running--;
      wakeProducer();
    };
    running++;
    result.then(onSettled(false), onSettled(true));
    results.push(result);
    consumer.open();
  }

  function call(chunk) {
    try {
      return Promise.resolve(fn(chunk, { signal }));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async function produce() {
    try {
      for await (const chunk of source) {
        if (isStopped) return;
        if (signal.aborted) throw new AbortError();
        enqueue(call(chunk));
        if (!isStopped && !hasRoom()) await producer.wait();
      }
      results.push(END);
    } catch (error) {
      enqueue(Promise.reject(error));
    } finally {
      isStopped = true;
      consumer.open();
    }
  }

  produce();
  try {
    for (;;) {
      while (results.size === 0) await consumer.wait();
      const result = await results.peek();
      if (result === END) return;
      if (signal.aborted) throw new AbortError();
      if (result !== SKIP) yield result;
      results.shift();
      wakeProducer();
    }
  } finally {
    isStopped = true;
    producer.open();
  }
}

module.exports = { SKIP, mapConcurrently };
