// `compose`: a pipeline as one duplex.

const check = require('../internal/check');
const { invalidArgValue, missingArgs } = require('../internal/errors');
const { duplexFrom } = require('./duplex_from');
const { createFacade } = require('./facade');
const { addAbortSignal, destroy, finished } = require('./finished');
const { runPipeline } = require('./pipeline');
const { isReadable, isStream, isWritable } = require('./status');

function prepare(stage, index, stages) {
  const isFirst = index === 0;
  const isLast = index === stages.length - 1;
  const ready = typeof stage === 'function' && (isFirst || isLast) ? duplexFrom(stage, 'body') : stage;
  if (!isStream(ready)) return ready;
  if (!isLast && !isReadable(ready)) throw invalidArgValue(`streams[${index}]`, stage, 'must be readable');
  if (!isFirst && !isWritable(ready)) throw invalidArgValue(`streams[${index}]`, stage, 'must be writable');
  return ready;
}

/** @type {(...stages: any[]) => any} */
function compose(...stages) {
  if (stages.length === 0) throw missingArgs('streams');
  if (stages.length === 1) return duplexFrom(stages[0], 'body');
  const prepared = stages.map(prepare);
  const tail = runPipeline(prepared, {}, (error) => settle(error));
  const { facade, settle } = createFacade({
    input: prepared[0],
    output: tail,
    tearDown: (error) => destroy(tail, error),
    watchFinish: (onFinish) => finished(tail, onFinish),
  });
  return facade;
}

/** @type {(source: any, stage: any, options?: { signal?: any }) => any} */
function composeOnto(source, stage, options) {
  const signal = check.signal(check.object(options ?? {}, 'options').signal ?? undefined, 'options.signal');
  const composed = compose(source, stage);
  return signal ? addAbortSignal(signal, composed) : composed;
}

module.exports = { compose, composeOnto };
