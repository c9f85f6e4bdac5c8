// Writing what an iterable gives to a stream, at the pace of the stream.

const errors = require('./errors');
const { finished } = require('./finished');

/** @type {(iterable: any, stream: any, ends: boolean, done: (error?: unknown) => void) => Promise<void>} */
async function pump(iterable, stream, ends, done) {
  let failure;
  let wake;

  function onProgress(error) {
    if (error) failure = error;
    wake?.();
  }

  const progress = () =>
    new Promise((resolve, reject) => {
      wake = () => (failure ? reject(failure) : resolve(undefined));
      if (failure) wake();
    });

  stream.on('drain', onProgress);
  const stopWatching = finished(stream, { readable: false }, onProgress);
  try {
    if (stream.writableNeedDrain) await progress();
    for await (const chunk of iterable) {
      if (!stream.write(chunk)) await progress();
    }
    if (ends) {
      stream.end();
      await progress();
    }
    done();
  } catch (error) {
    done(errors.combined(failure, error));
  } finally {
    stopWatching();
    stream.off('drain', onProgress);
  }
}

module.exports = { pump };
