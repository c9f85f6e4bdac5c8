// Sets the short entries of a long array in aligned columns.

const { displayWidth } = require('../terminal_text');

const SEPARATOR = ', ';
const MOST_COLUMNS = 15;
const COLUMNS_PER_COMPACT_LEVEL = 4;
/** How much taller than wide a character is. */
const CHARACTER_ASPECT = 2.5;

/**
 * The number of columns that makes the grid look about square, or 1 if a grid would not suit the entries.
 * @type {(widths: number[], entryCount: number, options: any, indent: number) => number}
 */
function columnCount(widths, entryCount, { breakLength, compact }, indent) {
  const cell = widths.reduce((widest, width) => Math.max(widest, width), 0) + SEPARATOR.length;
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR.length, 0);
  const room = breakLength - indent;
  const isDominatedByOne = cell > 8 && total <= cell * 5;
  if (cell * 3 >= room || isDominatedByOne) return 1;
  const unevenness = Math.sqrt(cell - total / entryCount);
  const apparentCell = Math.max(cell - 3 - unevenness, 1);
  const square = Math.round(Math.sqrt(CHARACTER_ASPECT * apparentCell * widths.length) / apparentCell);
  return Math.min(square, Math.floor(room / cell), compact * COLUMNS_PER_COMPACT_LEVEL, MOST_COLUMNS);
}

/**
 * @param {string[]} entries
 * @param {any} list The array. Numbers are aligned to the right.
 * @param {any} options
 * @param {number} indent
 * @returns {string[] | undefined} The rows, if a grid suits the entries.
 */
function inColumns(entries, list, options, indent) {
  const cells = entries.length > options.maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const columns = columnCount(widths, entries.length, options, indent);
  if (columns <= 1) return undefined;

  const columnWidths = Array.from({ length: columns }, () => 0);
  widths.forEach((width, index) => {
    columnWidths[index % columns] = Math.max(columnWidths[index % columns], width);
  });
  const isNumeric = entries.every((_, index) => typeof list[index] === 'number' || typeof list[index] === 'bigint');
  const padded = cells.map((cell, index) => {
    const padding = ' '.repeat(columnWidths[index % columns] - widths[index]);
    const endsRow = (index + 1) % columns === 0 || index === cells.length - 1;
    if (isNumeric) return padding + cell + (endsRow ? '' : SEPARATOR);
    return endsRow ? cell : cell + SEPARATOR + padding;
  });

  const rows = [];
  for (let start = 0; start < padded.length; start += columns) rows.push(padded.slice(start, start + columns).join(''));
  return [...rows, ...entries.slice(cells.length)];
}

module.exports = { inColumns };
