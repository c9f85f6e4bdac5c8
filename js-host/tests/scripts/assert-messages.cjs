// What failed comparisons say.
const assert = require('node:assert');

Error.stackTraceLimit = 0;

function report(method, ...args) {
  try {
    assert[method](...args);
  } catch (error) {
    console.log(`[${error.code} ${error.operator} ${error.generatedMessage}] ${error.message}`);
  }
}

const numbers = Array.from({ length: 12 }, (_, index) => index);
const pairs = [[1, 2], [0, -0], ['hello world', 'hello there'], [{}, {}], [{ a: 1 }, { a: 2 }], [[1], null], [1]];
for (const pair of pairs) report('strictEqual', ...pair);
report('strictEqual', 1, 2, 'mine');
report('strictEqual', 1, 2, new RangeError('thrown as it is'));
report('deepStrictEqual', { b: [1, 2, 3], a: new Set([1]) }, { a: new Set([2]), b: [1, 2] });
report('deepStrictEqual', ['a', ...numbers, 'a'], ['b', ...numbers, 'b']);
report('deepStrictEqual', new Error('a'), new TypeError('a'));
report('partialDeepStrictEqual', { a: 1, b: 2 }, { a: 2 });
for (const method of ['notStrictEqual', 'notDeepStrictEqual', 'notDeepEqual', 'notEqual']) {
  for (const value of [1, 'longer text', [1]]) report(method, value, value);
}
report('equal', 1, 2);
report('deepEqual', [1], [2]);
report('notDeepEqual', [1], ['1']);
report('ok');
report('ok', 0, 'mine');
report('fail');
report('fail', 'mine');
for (const value of [null, 0, new Error('bad'), new TypeError()]) report('ifError', value);
for (const args of [['a', /b/], [1, /b/], ['a', 'b'], ['a', /b/, 'mine']]) report('match', ...args);
report('doesNotMatch', 'a', /a/);

const error = new assert.AssertionError({ actual: { a: 1 }, expected: 2, operator: '===' });
console.log(error, String(error), error.name);
