// Running the script of a Rust program, and giving that its result.

const path = require('../path');
const commonjs = require('./commonjs');

/** @type {(isOk: boolean, text: string) => unknown} */
function replied(isOk, text) {
  if (isOk) return JSON.parse(text);
  throw new Error(text);
}

function define([name, isAsync, call]) {
  const plain = (...args) => replied.apply(undefined, call(JSON.stringify(args)));
  const promised = async (...args) =>
    replied.apply(undefined, await new Promise((resolve) => call(JSON.stringify(args), (...reply) => resolve(reply))));
  globalThis[name] = Object.defineProperty(isAsync ? promised : plain, 'name', { value: name });
}

async function resultOf([name, given, isModule]) {
  const file = given === undefined ? commonjs.resolve(path.resolve(name)) : path.resolve(name);
  const { format, body } =
    given === undefined
      ? commonjs.examine(file)
      : { format: isModule && 'module', body: !isModule && commonjs.compile(given, file) };
  if (body) return commonjs.runMain(file, body);
  if (format !== 'module') return commonjs.load(file);
  // As for the command, a module's body is a microtask.
  await Promise.resolve();
  return (await require('./esm').namespaceOfMain(file, given)).default;
}

/** @type {(embedded: { script: any, modules?: string[], functions: any[], finish: (isOk: boolean, text: string) => void }) => void} */
function run({ script, modules, functions, finish }) {
  const fail = (error) => {
    finish(false, require('../util/inspect').inspect(error));
    process.exit(1);
  };
  if (modules) require('./builtins').allowOnly(modules);
  functions.forEach(define);
  require('../process/exceptions').reportTo(fail);
  resultOf(script)
    .then((result) => finish(true, JSON.stringify(result) ?? 'null'))
    .catch(fail);
}

module.exports = { run };
