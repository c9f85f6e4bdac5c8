// `Readable.from`: a stream of what an iterable gives.

const { Buffer } = require('../buffer');
const { invalidArgType } = require('../internal/errors');
const errors = require('./errors');

const isThenable = (value) => typeof value?.then === 'function';

async function closeIterator(iterator, error) {
  if (error !== undefined && error !== null && typeof iterator.throw === 'function') {
    const step = await iterator.throw(error);
    await step.value;
    if (step.done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

function fromIterator(Class, iterator, isAsync, options) {
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  // It awaits only where it must, so that plain values are pushed within `_read`.
  async function pull() {
    isPulling = true;
    try {
      for (let wantsMore = true; wantsMore;) {
        const { value, done } = isAsync ? await iterator.next() : iterator.next();
        if (done) {
          stream.push(null);
          return;
        }
        const chunk = !isAsync && isThenable(value) ? await value : value;
        if (chunk === null) throw errors.nullValue();
        wantsMore = stream.push(chunk);
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => isPulling || pull();
  const destroyAsTold = stream._destroy;
  stream._destroy = (cause, callback) =>
    destroyAsTold.call(stream, cause, (ownError) => {
      const error = ownError || cause;
      closeIterator(iterator, error).then(
        () => process.nextTick(callback, error),
        (closeError) => process.nextTick(callback, closeError || error),
      );
    });
  return stream;
}

/** @type {(Class: any, iterable: any, options?: object) => any} */
function from(Class, iterable, options) {
  if (typeof iterable === 'string' || iterable instanceof Buffer) {
    const stream = new Class({ objectMode: true, ...options });
    stream._read = () => {
      stream.push(iterable);
      stream.push(null);
    };
    return stream;
  }
  if (iterable?.[Symbol.asyncIterator]) return fromIterator(Class, iterable[Symbol.asyncIterator](), true, options);
  if (iterable?.[Symbol.iterator]) return fromIterator(Class, iterable[Symbol.iterator](), false, options);
  throw invalidArgType('iterable', 'an instance of Iterable', iterable);
}

module.exports = { from };
