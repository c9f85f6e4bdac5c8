// Starting a thread's script.

const native = require('../native');
const commonjs = require('./commonjs');

/** Node's status for a top-level `await` that never ends. */
const UNSETTLED = 13;

/** @type {(file: string) => void} */
function runModule(file) {
  let hasEnded = false;
  const end = () => (hasEnded = true);
  let trace;
  const fail = (error) => {
    end();
    require('../process/exceptions').uncaught(error, 'unhandledRejection', trace);
  };
  require('../process/lifetime').atNaturalExit(() => {
    if (hasEnded || process.exitCode) return;
    process.exitCode = UNSETTLED;
    require('../internal/standard_output').writeRaw(2, `Warning: Detected unsettled top-level await in ${file}\n`);
  });
  // A module's body is a microtask, so its own microtasks come before its ticks.
  queueMicrotask(() => {
    try {
      const ended = require('./esm').runMain(file);
      if (native.promiseState(ended)[0] === 'rejected') trace = native.takeTrace();
      // In Node an error takes four microtasks to come out of the loader.
      ended.then().then().then().then(end, fail);
    } catch (error) {
      fail(error);
    }
  });
}

/** @type {(path: string) => void} */
function runFile(path) {
  const file = commonjs.resolve(path);
  const { format, body } = commonjs.examine(file);
  if (body) commonjs.runMain(file, body);
  else if (format === 'module') runModule(file);
  else commonjs.load(file);
}

/** @type {(source: string) => void} */
function runSource(source) {
  const file = require('../path').resolve('[worker eval]');
  commonjs.runMain(file, commonjs.compile(source, file));
}

module.exports = { runFile, runSource };
