// Learning that a stream is done with, and bringing that about: `finished`, `destroy` and `addAbortSignal`.

const { addAbortListener } = require('../events/helpers');
const check = require('../internal/check');
const { AbortError, invalidArgType, notSupported } = require('../internal/errors');
const errors = require('./errors');
const { LIFE } = require('./lifecycle');
const status = require('./status');

const { hasEnded, hasFinished, hasReadSide, hasWriteSide, isReadable, isStream, isWritable } = status;

/** Calls `report` when the sides in question are done or have failed, maybe more than once. Gives the listeners. */
function watch(stream, options, report) {
  const life = stream[LIFE];
  const readable = options.readable ?? hasReadSide(stream);
  const writable = options.writable ?? hasWriteSide(stream);
  const coversAllSides = readable === hasReadSide(stream) && writable === hasWriteSide(stream);
  let awaitsClose = Boolean(life?.autoDestroy && life.emitClose && !life.closed) && coversAllSides;
  let isEnded = hasEnded(stream, true);
  let isFinished = hasFinished(stream, true);

  function onSideDone(isOtherSideOpen, isOtherSideDone) {
    // Whoever destroyed it early may not see to a 'close'.
    if (stream.destroyed) awaitsClose = false;
    if (isOtherSideDone && !(awaitsClose && !isOtherSideOpen)) report();
  }

  function onEnd() {
    isEnded = true;
    onSideDone(stream.writable && !writable, !writable || isFinished);
  }

  function onFinish() {
    isFinished = true;
    onSideDone(stream.readable && !readable, !readable || isEnded);
  }

  function onClose() {
    const isReadCut = readable && !isEnded && hasReadSide(stream) && !hasEnded(stream, true);
    const isWriteCut = writable && !isFinished && hasWriteSide(stream) && !hasFinished(stream, true);
    if (life?.errored) report(life.errored);
    else if (isReadCut || isWriteCut) report(errors.prematureClose());
    else report();
  }

  function isOnlySideOver() {
    const isWriteOver = isFinished || isWritable(stream) === false;
    if (!readable && (!awaitsClose || isReadable(stream)) && isWriteOver && !life?.writer?.unreported) return true;
    return !writable && (!awaitsClose || isWritable(stream)) && (isEnded || isReadable(stream) === false);
  }

  /** @type {[string, Function][]} */
  const listeners = [
    ['end', onEnd],
    ['finish', onFinish],
    ['close', onClose],
  ];
  if (options.error !== false) listeners.push(['error', report]);
  if (writable && !stream._writableState) {
    const onOldStyleEnd = () => stream.writable || onFinish();
    listeners.unshift(['end', onOldStyleEnd], ['close', onOldStyleEnd]);
  }
  for (const [name, listener] of listeners) stream.on(name, listener);
  if ((life?.closed ?? stream.closed === true) || (life?.errorEmitted && !awaitsClose)) process.nextTick(onClose);
  else if (!life?.errorEmitted && isOnlySideOver()) process.nextTick(() => (life?.errored ? onClose() : report()));
  return listeners;
}

/**
 * Gives a function that removes the listeners, which otherwise stay.
 * @type {(stream: any, options: any, callback?: (error?: any) => void) => () => void}
 */
function finished(stream, options, callback) {
  if (arguments.length === 2) return finished(stream, undefined, options);
  const { signal } = check.object(options ?? {}, 'options');
  check.func(callback, 'callback');
  check.signal(signal, 'options.signal');
  if (stream?.getReader) throw notSupported('Waiting for the end of a web stream');
  if (!isStream(stream)) throw errors.notAStream(stream);
  let isWanted = true;
  let abortWatch;

  function report(...outcome) {
    if (!isWanted) return;
    isWanted = false;
    abortWatch?.[Symbol.dispose]();
    callback.apply(stream, outcome);
  }

  const listeners = watch(stream, options ?? {}, report);
  const stopListening = () => listeners.forEach(([name, listener]) => stream.removeListener(name, listener));
  const abort = () => {
    stopListening();
    report(new AbortError(signal));
  };
  if (signal?.aborted) process.nextTick(abort);
  else if (signal) abortWatch = addAbortListener(signal, abort);
  return () => {
    isWanted = false;
    abortWatch?.[Symbol.dispose]();
    stopListening();
  };
}

/**
 * Destroys any kind of stream. One that is not done gets an AbortError if there is no other.
 * @type {(stream: any, error?: unknown) => void}
 */
function destroy(stream, error) {
  if (!stream || status.isDestroyed(stream)) return;
  const cause = error || (isReadable(stream) || isWritable(stream) ? new AbortError() : error);
  // A server's request lets go of its socket, so that the response can still be sent.
  if (stream.socket?.server && typeof stream.method === 'string' && stream.rawHeaders) stream.socket = null;
  if (typeof stream.destroy === 'function') {
    stream.destroy(cause);
  } else if (typeof stream.close === 'function') {
    stream.close();
  } else {
    if (cause) process.nextTick(() => stream.emit('error', cause));
    process.nextTick(() => stream.emit('close'));
  }
}

/** @type {(signal: any, stream: any) => any} */
function addAbortSignal(signal, stream) {
  if (!check.signal(signal, 'signal')) throw invalidArgType('signal', 'an instance of AbortSignal', signal);
  if (!isStream(stream)) throw errors.notAStream(stream);
  const abort = () => stream.destroy(new AbortError(signal));
  if (signal.aborted) abort();
  else finished(stream, addAbortListener(signal, abort)[Symbol.dispose]);
  return stream;
}

module.exports = { addAbortSignal, destroy, finished };
