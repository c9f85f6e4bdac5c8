// Starting a thread's script.

const native = require('../native');
const commonjs = require('./commonjs');

/** Node's status for a top-level `await` that never ends. */
const UNSETTLED = 13;

/** @type {(file: string, source?: string) => void} */
function runModule(file, source) {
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
      const ended = require('./esm').runMain(file, source)[0];
      if (native.promiseState(ended)[0] === 'rejected') trace = native.takeTrace();
      // In Node an error takes four microtasks to come out of the loader.
      ended.then().then().then().then(end, fail);
    } catch (error) {
      fail(error);
    }
  });
}

/** @typedef {[path: string, source?: string, isModule?: boolean]} Given The source stands in for the file. */

/** @type {(...given: Given) => { file: string, format: string, body?: Function }} */
function examineMain(path, source, isModule) {
  if (source !== undefined) {
    return isModule
      ? { file: path, format: 'module' }
      : { file: path, format: 'commonjs', body: commonjs.compile(source, path) };
  }
  const file = commonjs.resolve(path);
  return { file, ...commonjs.examine(file) };
}

/** @type {(...given: Given) => void} */
function runFile(path, source, isModule) {
  const { file, format, body } = examineMain(path, source, isModule);
  if (body) commonjs.runMain(file, body);
  else if (format === 'module') runModule(file, source);
  else commonjs.load(file);
}

module.exports = { examineMain, runFile };
