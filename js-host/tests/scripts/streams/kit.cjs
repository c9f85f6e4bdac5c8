// What the scripts about streams share.

/** Logs the events of a stream. */
function watch(name, stream, events = ['end', 'finish', 'error', 'close']) {
  // The wording of the engine's own errors is its own.
  const describe = (error) => error?.code ?? error?.message?.replace(/.*throw'? method.*/, 'no throw method');
  for (const event of events) stream.on(event, (error) => console.log(name, event, describe(error)));
  return stream;
}

/** Starts a section once all else has settled, and marks its first ticks and microtask. */
async function section(title) {
  await new Promise(setImmediate);
  await new Promise(setImmediate);
  console.log(`-- ${title}`);
  const tick = (count) => {
    console.log(`(tick ${count})`);
    if (count < 3) process.nextTick(tick, count + 1);
  };
  process.nextTick(tick, 1);
  queueMicrotask(() => console.log('(microtask)'));
}

module.exports = { section, watch };
