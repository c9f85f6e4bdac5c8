// `stream/promises`.

const check = require('../internal/check');
const { finished: whenFinished } = require('./finished');
const { isIterable, isStream } = require('./status');

const isOptions = (value) => typeof value === 'object' && value !== null && !isStream(value) && !isIterable(value);

/** @type {(...stagesAndOptions: any[]) => Promise<any>} */
function pipeline(...stages) {
  return new Promise((resolve, reject) => {
    const options = isOptions(stages.at(-1)) ? stages.pop() : {};
    require('./pipeline').runPipeline(stages, options, (error, value) => (error ? reject(error) : resolve(value)));
  });
}

/** @type {(stream: any, options?: Record<string, any>) => Promise<void>} */
function finished(stream, options) {
  const cleansUp = options?.cleanup && check.boolean(options.cleanup, 'cleanup');
  return new Promise((resolve, reject) => {
    const cleanUp = whenFinished(stream, options, (error) => {
      if (cleansUp) cleanUp();
      if (error) reject(error);
      else resolve();
    });
  });
}

module.exports = { finished, pipeline };
