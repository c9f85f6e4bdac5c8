// A worker's script that is given as text.

const commonjs = require('../module/commonjs');
const native = require('../native');
const path = require('../path');

const NAME = '[worker eval]';

function isScript(source, file) {
  try {
    return Boolean(commonjs.compile(source, file));
  } catch {
    return false;
  }
}

/**
 * As in Node, a script runs in the global scope, where it finds what a CommonJS module has.
 * @type {(source: string, isModule?: boolean) => void}
 */
function runSource(source, isModule) {
  const file = path.resolve(NAME);
  if (isModule || !isScript(source, file)) return queueMicrotask(() => native.evaluateModule(file, source));
  const [exports, requireHere] = [{}, commonjs.createRequire(file)];
  const scope = { exports, require: requireHere, __filename: NAME, __dirname: '.' };
  Object.assign(globalThis, scope, { module: { id: NAME, filename: file, exports, require: requireHere } });
  native.evaluateScript(source, file);
}

module.exports = { runSource };
