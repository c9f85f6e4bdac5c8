// Writing a stream's chunk to a handle.

const { asFailure, callError } = require('../internal/system_error');
const native = require('../native');

/**
 * Calls `done` at once if the kernel takes it all, which the stream then reports by a tick.
 * @param {(data: string | Uint8Array) => object | undefined} send Gives the handle, if data is waiting there.
 * @param {string | Uint8Array} chunk
 * @param {string} encoding
 * @param {(error?: any) => void} done
 * @returns {void}
 */
function sendChunk(send, chunk, encoding, done) {
  const isReady = typeof chunk !== 'string' || encoding === 'utf8';
  let backedUp;
  try {
    backedUp = send(isReady ? chunk : require('../buffer').Buffer.from(chunk, encoding));
  } catch (thrown) {
    done(callError(asFailure(thrown), 'write'));
    return;
  }
  if (backedUp) native.whenSent(backedUp, (failure) => done(failure ? callError(failure, 'write') : undefined));
  else done();
}

module.exports = { sendChunk };
