// A duplex that stands for other streams: it writes to one and reads from another.

const { AbortError } = require('../internal/errors');
const { Duplex } = require('./duplex');
const { isReadable, isWritable } = require('./status');

/** A callback of the facade that waits for something to happen to the streams behind it. */
class Held {
  /** @type {((error?: unknown) => void) | undefined} */
  callback;

  /**
   * False if nothing was waiting.
   * @type {(...outcome: unknown[]) => boolean}
   */
  release(...outcome) {
    const { callback } = this;
    this.callback = undefined;
    callback?.(...outcome);
    return callback !== undefined;
  }
}

/**
 * @param {any} facade
 * @param {any} input
 * @param {(onFinish: () => void) => void} watchFinish
 * @returns {() => void} Drops the callbacks that wait.
 */
function forwardWrites(facade, input, watchFinish) {
  const write = new Held();
  const final = new Held();
  facade._write = (chunk, encoding, callback) => {
    if (input.write(chunk, encoding)) callback();
    else write.callback = callback;
  };
  facade._final = (callback) => {
    input.end();
    final.callback = callback;
  };
  input.on('drain', () => write.release());
  watchFinish(() => final.release());
  return () => {
    write.callback = final.callback = undefined;
  };
}

/** @type {(facade: any, output: any) => void} */
function forwardReads(facade, output) {
  let isWanted = false;
  facade._read = () => {
    isWanted = false;
    for (let chunk = output.read(); chunk !== null; chunk = output.read()) {
      if (!facade.push(chunk)) return;
    }
    isWanted = true;
  };
  output.on('readable', () => isWanted && facade._read());
  output.on('end', () => facade.push(null));
}

/**
 * Either stream may be missing or done, and the facade then lacks that side. Call `settle` when the streams behind it
 * have failed or are done: a facade that is destroyed before then waits for that.
 * @param {object} parts
 * @param {any} parts.input
 * @param {any} parts.output
 * @param {(error: unknown, isSettled: boolean) => void} parts.tearDown Destroys the streams behind it.
 * @param {(onFinish: () => void) => void} parts.watchFinish Says when the writable side is complete.
 * @returns {{ facade: any, settle: (error?: unknown) => void }}
 */
function createFacade({ input, output, tearDown, watchFinish }) {
  const writable = Boolean(isWritable(input));
  const readable = Boolean(isReadable(output));
  const facade = new Duplex({
    writable,
    writableObjectMode: input?.writableObjectMode,
    readable,
    readableObjectMode: output?.readableObjectMode,
  });
  const dropCallbacks = writable ? forwardWrites(facade, input, watchFinish) : undefined;
  if (readable) forwardReads(facade, output);
  const closing = new Held();
  let isSettled = false;

  facade._destroy = (error, callback) => {
    dropCallbacks?.();
    tearDown(error ?? (isSettled ? null : new AbortError()), isSettled);
    if (isSettled) callback(error);
    else closing.callback = callback;
  };

  function settle(error) {
    isSettled = true;
    if (!closing.release(error) && (error || (!readable && !writable))) facade.destroy(error);
  }
  return { facade, settle };
}

module.exports = { createFacade };
