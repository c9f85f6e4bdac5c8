// Running the script of a Rust program, and giving that its result.

const commonjs = require('./commonjs');

/**
 * @typedef {object} Main
 * @property {string[]} options
 * @property {string[]} command The script's name, and then its arguments.
 * @property {string} [source] Unless the name is that of a file.
 * @property {boolean} isModule
 * @property {string[]} [modules]
 * @property {any[]} functions
 * @property {(isOk: boolean, text: string) => void} [finish] Without it, the script runs as a program.
 */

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

/** @type {(main: Main) => void} */
function offer({ modules, functions }) {
  if (modules) require('./builtins').allowOnly(modules);
  functions.forEach(define);
}

async function resultOf(path, given, isModule) {
  const { file, format, body } = require('./entry').examineMain(path, given, isModule);
  if (body) return commonjs.runMain(file, body);
  if (format !== 'module') return commonjs.load(file);
  // As for the command, a module's body is a microtask.
  await Promise.resolve();
  const [ended, namespace] = require('./esm').runMain(file, given);
  await ended;
  return namespace().default;
}

/** @type {(path: string, main: Main) => void} */
function runForResult(path, { source, isModule, finish }) {
  const fail = (error) => {
    finish(false, require('../util/inspect').inspect(error));
    process.exit(1);
  };
  require('../process/exceptions').reportTo(fail);
  resultOf(path, source, isModule)
    .then((result) => finish(true, JSON.stringify(result) ?? 'null'))
    .catch(fail);
}

module.exports = { offer, runForResult };
