// `process.emitWarning`, and what is printed of a warning.

const check = require('../internal/check');
const { invalidArgType } = require('../internal/errors');
const { write } = require('../internal/standard_output');
const thread = require('../internal/thread');
const self = require('../process');

/** @type {(warning: string | Error, typeOrOptions?: any, code?: any, ctor?: Function) => void} */
function emitWarning(warning, typeOrOptions, code, ctor) {
  let [type, detail] = [typeOrOptions, undefined];
  if (typeof type === 'object' && type !== null && !Array.isArray(type)) ({ type, code, ctor, detail } = typeOrOptions);
  if (typeof type === 'function') [type, code, ctor] = [undefined, undefined, type];
  if (typeof code === 'function') [code, ctor] = [undefined, code];
  if (type !== undefined) check.string(type, 'type');
  if (code !== undefined) check.string(code, 'code');

  if (typeof warning === 'string') {
    const details = { name: type || 'Warning', ...(code && { code }), ...(typeof detail === 'string' && { detail }) };
    warning = Object.assign(new Error(warning), details);
    Error.captureStackTrace(warning, ctor ?? emitWarning);
  } else if (!(warning instanceof Error)) {
    throw invalidArgType('warning', 'of type string or an instance of Error', warning);
  }
  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && self.noDeprecation) return;
  self.nextTick(() => {
    if (isDeprecation && self.throwDeprecation) throw warning;
    self.emit('warning', warning);
  });
}

/** @type {(warning: any) => void} */
function print(warning) {
  const isSilenced = thread.options.includes('--no-warnings') || self.env.NODE_NO_WARNINGS === '1';
  if (isSilenced || !(warning instanceof Error)) return;
  const { code, detail, name, message } = /** @type {any} */ (warning);
  const lines = [`(node:${self.pid}) ${code ? `[${code}] ` : ''}${name}: ${message}`, detail];
  write(2, `${lines.filter((line) => typeof line === 'string').join('\n')}\n`);
}

module.exports = { emitWarning, print };
