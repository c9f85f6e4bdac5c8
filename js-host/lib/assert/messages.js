// The messages that an `AssertionError` makes from its actual value, expected value and operator.

const { COMMON, ONLY_ACTUAL, ONLY_EXPECTED, editScript } = require('../util/diff');
const { inspect } = require('../util/inspect');
const { isError, isObject } = require('../util/reflection');

const LEGEND = '+ actual - expected';
const MARKS = { [COMMON]: ' ', [ONLY_ACTUAL]: '+', [ONLY_EXPECTED]: '-' };
const CONTEXT_LINES = 5;
const LONGEST_INLINE_PAIR = 12;
const LONGEST_POINTED_PAIR = 80;
const LONGEST_VALUE = 512;
const MOST_LINES = 50;

/** The operators whose message shows a difference, even below a message of the script's own. */
const DIFFERENCE_HEADINGS = {
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
};

/** @typedef {{ actual?: any, expected?: any, operator?: string, diff?: string }} Failure */

const isReference = (value) => isObject(value) || typeof value === 'function';

/** @param {unknown} value */
function show(value) {
  const limits = { depth: 1000, maxArrayLength: Infinity };
  return inspect(value, { ...limits, compact: false, customInspect: false, sorted: true, getters: true });
}

/** Two errors' stacks always differ, and would bury the difference that matters. */
function withoutStack(error) {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  const hide = (key, value) => Object.defineProperty(copy, key, { value });
  hide('message', error.message);
  hide('stack', undefined);
  if (Object.hasOwn(error, 'cause')) hide('cause', isError(error.cause) ? withoutStack(error.cause) : error.cause);
  return copy;
}

/** @type {(ours: string, theirs: string) => string} */
function pointer(ours, theirs) {
  if (ours.length + theirs.length > LONGEST_POINTED_PAIR) return '';
  const column = ours.split('').findIndex((character, index) => character !== theirs[index]);
  return column > 2 ? `\n${' '.repeat(column + 2)}^` : '';
}

/** @type {(failure: Failure, ours: string, theirs: string) => string} */
function oneLineDifference({ actual, expected }, ours, theirs) {
  const quotes = [actual, expected].filter((value) => typeof value === 'string').length * 2;
  const isShort = ours.length + theirs.length - quotes <= LONGEST_INLINE_PAIR;
  if (isShort && (actual !== 0 || expected !== 0)) return `\n${ours} !== ${theirs}`;
  return `${LEGEND}\n\n+ ${ours}\n- ${theirs}${pointer(ours, theirs)}`;
}

/** @type {(failure: Failure, ours: string[], theirs: string[]) => string} */
function lineDifference({ actual }, ours, theirs) {
  const matchesButForComma = (first, second) => first === second || first === `${second},` || `${first},` === second;
  const lines = [];
  let common = [];
  let hasSkipped = false;
  for (const [side, text] of editScript(ours, theirs, isObject(actual) ? matchesButForComma : undefined)) {
    const line = `${MARKS[side]} ${text}`;
    if (side === COMMON) {
      common.push(line);
      continue;
    }
    const isLong = common.length > CONTEXT_LINES + 2;
    lines.push(...(isLong ? [...common.slice(0, CONTEXT_LINES), '...', common.at(-1)] : common), line);
    hasSkipped ||= isLong;
    common = [];
  }
  lines.push(...common.slice(0, CONTEXT_LINES));
  return `${LEGEND}${hasSkipped ? '\n... Skipped lines' : ''}\n\n${lines.join('\n')}`;
}

/** @type {(failure: Failure, heading?: string) => string} */
function difference(failure, heading) {
  const { actual, expected, operator } = failure;
  const [ours, theirs] = [show(actual), show(expected)];
  const [ourLines, theirLines] = [ours.split('\n'), theirs.split('\n')];
  const isOneLine = ourLines.length === 1 && theirLines.length === 1 && !(isObject(actual) && isObject(expected));
  const isAboutIdentity = operator === 'strictEqual' && isReference(actual) && typeof actual === typeof expected;
  const usual =
    isAboutIdentity && expected !== null
      ? 'Expected "actual" to be reference-equal to "expected":'
      : DIFFERENCE_HEADINGS[operator];
  if (isOneLine) return `${heading || usual}\n${oneLineDifference(failure, ours, theirs)}\n`;
  if (ours !== theirs) return `${heading || usual}\n${lineDifference(failure, ourLines, theirLines)}\n`;

  const isCut = ourLines.length > MOST_LINES && failure.diff !== 'full';
  const body = isCut ? `... Skipped lines\n\n${ourLines.slice(0, MOST_LINES).join('\n')}\n...}` : `\n${ours}`;
  return `${heading || 'Values have same structure but are not reference-equal:'}\n${body}\n`;
}

/** @type {(failure: Failure, heading: string) => string} */
function unwantedValue({ actual, diff }, heading) {
  const lines = show(actual).split('\n');
  if (lines.length === 1) return heading + (lines[0].length > 5 ? '\n\n' : ' ') + lines[0];
  const isCut = lines.length > MOST_LINES && diff !== 'full';
  return `${heading}\n\n${(isCut ? [...lines.slice(0, MOST_LINES - 4), '...'] : lines).join('\n')}\n`;
}

/** @type {(failure: Failure) => string} */
function bothValues({ actual, expected, operator, diff }) {
  const cut = (text, limit) => (text.length > limit && diff !== 'full' ? `${text.slice(0, limit - 3)}...` : text);
  const shown = [show(actual), show(expected)];
  if (operator === 'notDeepEqual' && shown[0] === shown[1]) {
    return cut(`Expected "actual" not to be loosely deep-equal to:\n\n${shown[0]}`, 2 * LONGEST_VALUE);
  }
  const [ours, theirs] = shown.map((text) => cut(text, LONGEST_VALUE));
  if (operator !== 'deepEqual' && operator !== 'notDeepEqual') return `${ours} ${operator} ${theirs}`;
  const not = operator === 'deepEqual' ? '' : 'not ';
  return `Expected values ${not}to be loosely deep-equal:\n\n${ours}\n\nshould ${not}loosely deep-equal\n\n${theirs}`;
}

/** @type {(failure: Failure) => string} */
function generate(failure) {
  const { actual, operator } = failure;
  if (Object.hasOwn(DIFFERENCE_HEADINGS, operator)) return difference(failure);
  if (operator === 'notDeepStrictEqual') {
    return unwantedValue(failure, 'Expected "actual" not to be strictly deep-equal to:');
  }
  if (operator !== 'notStrictEqual') return bothValues(failure);
  const wish = isReference(actual) ? 'not to be reference-equal to "expected"' : 'to be strictly unequal to';
  return unwantedValue(failure, `Expected "actual" ${wish}:`);
}

/**
 * @param {Failure} failure
 * @param {unknown} [message] The script's own.
 * @returns {string}
 */
function describeFailure(failure, message) {
  const { actual, expected, operator } = failure;
  if (message !== undefined && message !== null) {
    return Object.hasOwn(DIFFERENCE_HEADINGS, operator) ? difference(failure, String(message)) : String(message);
  }
  if (!isError(actual) || !isError(expected)) return generate(failure);
  return generate({ ...failure, actual: withoutStack(actual), expected: withoutStack(expected) });
}

module.exports = { describeFailure };
