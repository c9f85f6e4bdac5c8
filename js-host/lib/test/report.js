// What a test file prints, and its exit code.

const { inspect } = require('../util/inspect');

/** @type {Record<string, number>} */
const counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
let hasFailed = false;

/** @type {(depth: number, text: string) => void} */
const print = (depth, text) => void process.stdout.write(`${text.replace(/^/gm, '  '.repeat(depth))}\n`);

function noteFailure() {
  hasFailed = true;
  process.exitCode ||= 1;
}

/** @type {(error: unknown, after?: string) => void} */
function failOutside(error, after) {
  print(0, `✖ ${after ? `after the end of "${after}"` : 'outside any test'}: ${inspect(error)}`);
  noteFailure();
}

/** @type {(test: any, isFaulty: boolean, millis: number) => boolean} Says whether it fails its parent. */
function record({ name, depth, errors, isSuite, isCancelled, options: { skip, todo } }, isFaulty, millis) {
  const fails = isFaulty && !todo && !skip;
  counts[isSuite ? 'suites' : 'tests']++;
  if (!isSuite) counts[fails ? (isCancelled ? 'cancelled' : 'fail') : skip ? 'skipped' : todo ? 'todo' : 'pass']++;
  const remark = [skip, todo].find((why) => typeof why === 'string') ?? (skip ? 'SKIP' : todo ? 'TODO' : '');
  print(depth, `${isFaulty ? '✖' : skip ? '﹣' : '✔'} ${name} (${millis.toFixed(1)}ms)${remark && ` # ${remark}`}`);
  for (const error of errors) print(depth + 1, inspect(error));
  if (fails) noteFailure();
  return fails;
}

/** @type {() => void} The code is set again, since a test may have put `process.exitCode` back. */
function summarize() {
  for (const [name, count] of Object.entries(counts)) print(0, `ℹ ${name} ${count}`);
  if (hasFailed) noteFailure();
}

module.exports = { failOutside, print, record, summarize };
