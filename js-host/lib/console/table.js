// The text of `console.table`.

const { inspect } = require('../util/inspect');
const { arePairs, lookAhead } = require('../util/inspect/contents');
const { isObject } = require('../util/reflection');
const { displayWidth } = require('../util/terminal_text');
const { isMap, isMapIterator, isSet, isSetIterator, isTypedArray } = require('../util/types');

/**
 * @typedef {string[]} Column The heading, then a cell for each row. An empty cell may be a hole.
 * @typedef {(value: unknown) => string} Show
 */

/** @type {(value: any, options: object) => string} */
function showCell(value, options) {
  const isWide = isObject(value) && !Array.isArray(value) && !isTypedArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
}

/** @type {(items: any[], hasKeys: boolean, show: Show) => Column[]} */
function iterationColumns(items, hasKeys, show) {
  const column = (heading, pick) => [heading, ...items.map((item, index) => show(pick(item, index)))];
  const indices = column('(iteration index)', (_, index) => index);
  if (!hasKeys) return [indices, column('Values', (item) => item)];
  return [indices, column('Key', ([key]) => key), column('Values', ([, value]) => value)];
}

/** @type {(data: object, properties: string[] | undefined, show: Show) => Column[]} */
function propertyColumns(data, properties, show) {
  const indices = ['(index)', ...Object.keys(data)];
  const named = Object.create(null);
  const primitives = ['Values'];
  Object.values(data).forEach((row, index) => {
    const isPrimitive = Object(row) !== row;
    if (isPrimitive && !properties) primitives[index + 1] = show(row);
    for (const key of properties ?? (isPrimitive ? [] : Object.keys(row))) {
      named[key] ??= [String(key)];
      if (!isPrimitive && Object.hasOwn(row, key)) named[key][index + 1] = show(row[key]);
    }
  });
  return [indices, ...Object.values(named), ...(primitives.length > 1 ? [primitives] : [])];
}

/** @type {(data: any, properties: string[] | undefined, show: Show) => Column[]} */
function columnsOf(data, properties, show) {
  if (isMap(data) || isSet(data)) return iterationColumns([...data], isMap(data), show);
  if (!isMapIterator(data) && !isSetIterator(data)) return propertyColumns(data, properties, show);
  const items = lookAhead(data);
  return iterationColumns(items, isMapIterator(data) && arePairs(items), show);
}

/** @type {(data: object, properties: string[] | undefined, inspectOptions: object) => string} */
function table(data, properties, inspectOptions) {
  const columns = columnsOf(data, properties, (value) => showCell(value, inspectOptions));
  const widths = columns.map((cells) => cells.reduce((widest, cell) => Math.max(widest, displayWidth(cell)), 0));
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const pad = (cell, width) => cell + ' '.repeat(width - displayWidth(cell));
  const [heading, ...rows] = columns[0].map(
    (_, row) => `│ ${columns.map((cells, column) => pad(cells[row] ?? '', widths[column])).join(' │ ')} │`,
  );
  return [rule('┌', '┬', '┐'), heading, rule('├', '┼', '┤'), ...rows, rule('└', '┴', '┘')].join('\n');
}

module.exports = { table };
