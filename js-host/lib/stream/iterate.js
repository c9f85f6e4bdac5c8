// Reading a stream with `for await`.

const check = require('../internal/check');
const errors = require('./errors');
const { destroy, finished } = require('./finished');
const { LIFE } = require('./lifecycle');

async function* chunksOf(stream, destroysOnReturn) {
  let wake;
  let isOver = false;
  let failure;
  const onReadable = () => wake?.();
  stream.on('readable', onReadable);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    isOver = true;
    failure = errors.combined(failure, error);
    wake?.();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (failure) throw failure;
      else if (isOver) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } catch (error) {
    isOver = true;
    failure = errors.combined(failure, error);
    throw failure;
  } finally {
    if ((failure || destroysOnReturn) && (!isOver || stream[LIFE].autoDestroy)) {
      destroy(stream, null);
    } else {
      stream.off('readable', onReadable);
      stopWatching();
    }
  }
}

/** @type {(stream: any, options?: { destroyOnReturn?: boolean }) => AsyncGenerator<any>} */
function iterate(stream, options = {}) {
  const { destroyOnReturn } = check.object(options, 'options');
  const readable = typeof stream.read === 'function' ? stream : require('./legacy').wrapInNew(stream);
  return Object.assign(chunksOf(readable, destroyOnReturn !== false), { stream: readable });
}

module.exports = { iterate };
