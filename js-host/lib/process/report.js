// The message for an exception that ends the script.

const { framesOf } = require('../internal/stack');
const { writeRaw } = require('../internal/standard_output');
const native = require('../native');

/** Of a longer line, only the part around the column is shown. */
const WIDEST_EXCERPT = 200;

/** @type {(file: string) => string[]} */
function sourceLines(file) {
  try {
    const path = file.startsWith('file:') ? require('../url').fileURLToPath(file) : file;
    return native.readForDisplay(path).split(/\r\n|[\n\r\u2028\u2029]/);
  } catch {
    return [];
  }
}

/**
 * The file and line of the first frame, the source there, and a mark under the column.
 * @type {(frames: string) => string}
 */
function excerpt(frames) {
  const [, file, line, column] = /^ {4}at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/m.exec(frames) ?? [];
  if (!file) return '';
  const source = sourceLines(file)[+line - 1];
  if (!source) return `${file}:${line}\n\n`;
  const start = source.length > WIDEST_EXCERPT ? Math.max(0, +column - WIDEST_EXCERPT / 2) : 0;
  const indent = source.slice(start, +column - 1).replace(/[^\t]/g, ' ');
  return `${file}:${line}\n${source.slice(start, start + WIDEST_EXCERPT)}\n${indent}^\n\n`;
}

/** @type {(error: any, trace?: string) => string} */
function describe(error, trace) {
  const place = (Error.isError(error) && excerpt(String(error.stack))) || excerpt(framesOf(trace));
  return place + (typeof error === 'string' ? error : require('../util/inspect').inspect(error));
}

/** @type {(error: unknown, trace?: string) => void} */
function printFatal(error, trace) {
  let text;
  try {
    text = describe(error, trace);
  } catch {
    text = `${excerpt(framesOf(trace))}An exception was thrown that cannot be shown.`;
  }
  writeRaw(2, `${text}\n\nphaseloop-js v${native.version()}\n`);
}

module.exports = { printFatal, sourceLines };
