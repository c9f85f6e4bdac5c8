// The shortest edit script between two sequences, by Myers' algorithm, and `util.diff`.

const check = require('../internal/check');

const ONLY_ACTUAL = 1;
const ONLY_EXPECTED = -1;
const COMMON = 0;

/**
 * @typedef {object} Path A way through both sequences that ends with a run of common items.
 * @property {Path | undefined} previous
 * @property {number} start The position in `actual` at which the run starts.
 * @property {number} end The position in `actual` at which the run ends.
 * @property {number} lead How far the position in `actual` is ahead of that in `expected`.
 *
 * @typedef {[number, string]} Edit
 * @typedef {(actual: string, expected: string) => boolean} Matcher
 */

/** @type {(actual: ArrayLike<string>, expected: ArrayLike<string>, matches: Matcher) => Path} */
function shortestPath(actual, expected, matches) {
  const extend = (previous, start, lead) => {
    let end = start;
    while (end < actual.length && end - lead < expected.length && matches(actual[end], expected[end - lead])) end++;
    return { previous, start, end, lead };
  };
  const isComplete = ({ end, lead }) => end >= actual.length && end - lead >= expected.length;
  const furthest = (behind, ahead) =>
    !behind || (ahead && behind.end < ahead.end)
      ? extend(ahead, ahead.end, ahead.lead - 1)
      : extend(behind, behind.end + 1, behind.lead + 1);

  let paths = [extend(undefined, 0, 0)];
  while (!paths.some(isComplete)) {
    paths = [...paths, undefined].map((ahead, index, all) => furthest(all[index - 1], ahead));
  }
  return paths.find(isComplete);
}

/**
 * Of two items that match without being the same, the script has the longer.
 * @type {(actual: ArrayLike<string>, expected: ArrayLike<string>, matches?: Matcher) => Edit[]}
 */
function editScript(actual, expected, matches = Object.is) {
  /** @type {Edit[]} */
  const edits = [];
  for (let path = shortestPath(actual, expected, matches); path; path = path.previous) {
    const { previous, start, end, lead } = path;
    for (let index = end - 1; index >= start; index--) {
      const [ours, theirs] = [actual[index], expected[index - lead]];
      edits.push([COMMON, ours.length < theirs.length ? theirs : ours]);
    }
    if (!previous) break;
    edits.push(lead > previous.lead ? [ONLY_ACTUAL, actual[start - 1]] : [ONLY_EXPECTED, expected[start - lead - 1]]);
  }
  return edits.reverse();
}

/** @type {(value: any, name: string) => ArrayLike<string>} */
function checkSequence(value, name) {
  if (!Array.isArray(value)) return check.string(value, name);
  return value.map((item, index) => check.string(item, `${name}[${index}]`));
}

/** @type {(actual: string | string[], expected: string | string[]) => Edit[]} */
function diff(actual, expected) {
  return actual === expected ? [] : editScript(checkSequence(actual, 'actual'), checkSequence(expected, 'expected'));
}

module.exports = { COMMON, ONLY_ACTUAL, ONLY_EXPECTED, diff, editScript };
