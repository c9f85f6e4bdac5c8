// `pipe` and `unpipe`.

const { LIFE } = require('./lifecycle');
const { isStandardOutput } = require('./status');

/** Passes on an error that only the pipe has heard. */
function raise(destination, error) {
  if (destination.listenerCount('error') > 0) return;
  const life = destination[LIFE];
  if (life && !life.errorEmitted) life.fail(error);
  else destination.emit('error', error);
}

/** @type {(source: any, destination: any, options?: { end?: boolean }) => void} */
function pipe(source, destination, options) {
  const side = source._readableState;
  const congested = (side.congested ??= new Set());
  const ends = options?.end !== false && !isStandardOutput(destination);
  let watchesDrain = false;
  let isDetached = false;

  const leave = () => source.unpipe(destination);
  const onEnd = () => (ends ? destination.end() : leave());

  function onData(chunk) {
    try {
      if (destination.write(chunk) === false) awaitDrain();
    } catch (error) {
      destination.destroy(error);
    }
  }

  function awaitDrain() {
    if (!isDetached) {
      if (side.pipes.includes(destination)) congested.add(destination);
      source.pause();
    }
    if (!watchesDrain) destination.on('drain', onDrain);
    watchesDrain = true;
  }

  function onDrain() {
    congested.delete(destination);
    if (congested.size === 0 && side.hasDataListener) source.resume();
  }

  function onError(error) {
    leave();
    destination.removeListener('error', onError);
    raise(destination, error);
  }

  function onDone() {
    destination.removeListener('close', onDone);
    destination.removeListener('finish', onDone);
    leave();
  }

  /** One 'unpipe' undoes one pipe, even if the same two streams are joined twice. */
  function onUnpipe(from, notice) {
    if (from !== source || notice?.hasUnpiped !== false) return;
    notice.hasUnpiped = true;
    const listeners = { close: onDone, finish: onDone, drain: onDrain, error: onError, unpipe: onUnpipe };
    for (const [name, listener] of Object.entries(listeners)) destination.removeListener(name, listener);
    source.removeListener('end', onEnd);
    source.removeListener('data', onData);
    isDetached = true;
    const isAwaited = congested.size > 0 || side.hasFannedOut;
    if (watchesDrain && isAwaited && (destination._writableState?.needDrain ?? true)) onDrain();
  }

  if (side.pipes.push(destination) > 1) side.hasFannedOut = true;
  if (side.endEmitted) process.nextTick(onEnd);
  else source.once('end', onEnd);
  destination.on('unpipe', onUnpipe);
  source.on('data', onData);
  destination.prependListener('error', onError);
  destination.once('close', onDone);
  destination.once('finish', onDone);
  destination.emit('pipe', source);
  if (destination.writableNeedDrain === true) awaitDrain();
  else if (!side.flowing) source.resume();
}

/** @type {(source: any, destination?: any) => void} */
function unpipe(source, destination) {
  const { pipes } = source._readableState;
  const index = pipes.indexOf(destination);
  if (destination ? index < 0 : pipes.length === 0) return;
  const removed = destination ? pipes.splice(index, 1) : pipes.splice(0);
  if (pipes.length === 0) source.pause();
  for (const each of removed) each.emit('unpipe', source, { hasUnpiped: false });
}

module.exports = { pipe, unpipe };
