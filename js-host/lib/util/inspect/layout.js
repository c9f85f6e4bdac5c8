// Where `inspect` breaks lines between the entries of an object.

/** Room kept on a line for the key that the object may stand after. */
const KEY_ALLOWANCE = 10;

/**
 * @typedef {object} Block
 * @property {string} summary
 * @property {string} open The label and the opening brace.
 * @property {string} close
 * @property {string[]} entries
 */

/** @type {(text: string, options: any) => number} */
const visibleLength = (text, { colors }) => (colors ? require('../terminal_text').stripSequences(text) : text).length;

/** @type {(block: Block, options: any, taken: number) => boolean} */
function fitsOnLine({ summary, entries }, options, taken) {
  const length = entries.reduce((sum, entry) => sum + visibleLength(entry, options) + 1, taken);
  return length <= options.breakLength && !summary.includes('\n');
}

/**
 * The layout of `compact: true`, which keeps the braces on the lines of the first and the last entry.
 * @type {(block: Block, options: any, indent: number) => string}
 */
function layOutTightly(block, options, indent) {
  const { summary, open, close, entries } = block;
  const head = summary ? `${open} ${summary}` : open;
  if (fitsOnLine(block, options, 0)) return `${head} ${entries.join(', ')} ${close}`;
  const newline = `\n${' '.repeat(indent + 2)}`;
  return `${head}${head.length === 1 ? ' ' : newline}${entries.join(`,${newline}`)} ${close}`;
}

/**
 * @param {Block} block
 * @param {any} options
 * @param {number} indent
 * @param {boolean} mayShareLine
 * @returns {string}
 */
function layOut(block, options, indent, mayShareLine) {
  if (options.compact === true) return layOutTightly(block, options, indent);
  const { summary, open, close, entries } = block;
  const head = summary ? `${summary} ${open}` : open;
  const taken = indent + summary.length + open.length + entries.length + KEY_ALLOWANCE;
  if (mayShareLine && fitsOnLine(block, options, taken) && !entries.some((entry) => entry.includes('\n'))) {
    return `${head} ${entries.join(', ')} ${close}`;
  }
  const newline = `\n${' '.repeat(indent)}`;
  return `${head}${newline}  ${entries.join(`,${newline}  `)}${newline}${close}`;
}

module.exports = { layOut };
