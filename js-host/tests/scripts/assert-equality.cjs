// Which pairs are loosely, strictly and partially deep-equal.
const assert = require('node:assert');

function passes(method, actual, expected) {
  try {
    assert[method](actual, expected);
    return method;
  } catch {
    return '-';
  }
}

function cycle() {
  const node = { children: [] };
  node.children.push(node);
  return node;
}

class Point {
  x = 1;
}
const symbol = Symbol('s');
const pairs = {
  coerced: [{ a: 1 }, { a: '1' }],
  zeros: [[0], [-0]],
  nan: [[NaN], [NaN]],
  hole: [Object.assign([], { 1: 1 }), [undefined, 1]],
  subsequence: [[1, 2, 3], [1, 3]],
  reordered: [[1, 2], [2, 1]],
  subset: [{ a: { b: 1, c: 2 }, d: 3 }, { a: { b: 1 } }],
  missing: [{}, { a: undefined }],
  prototype: [new Point(), { x: 1 }],
  symbols: [{ [symbol]: 1 }, { [symbol]: 2 }],
  arrayAndObject: [[], {}],
  dates: [new Date(1), new Date(2)],
  invalidDates: [new Date(NaN), new Date(NaN)],
  flags: [/a/g, /a/],
  boxes: [Object(1), Object(2)],
  errors: [new Error('a'), new Error('a')],
  causes: [new Error('a', { cause: 1 }), new Error('a')],
  sets: [new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])],
  looseSets: [new Set([1, null]), new Set(['1', undefined])],
  maps: [new Map([[{}, 1], [{}, 2]]), new Map([[{}, 2], [{}, 1]])],
  smallerMap: [new Map([[1, 1], [2, 2]]), new Map([[2, 2]])],
  bytes: [Uint8Array.of(1, 2, 3), Uint8Array.of(1, 3)],
  byteKinds: [Uint8Array.of(1), Int8Array.of(1)],
  floats: [Float32Array.of(0), Float32Array.of(-0)],
  weak: [new WeakMap(), new WeakMap()],
  cycles: [cycle(), cycle()],
};
const methods = ['deepEqual', 'deepStrictEqual', 'partialDeepStrictEqual'];
for (const [name, pair] of Object.entries(pairs)) {
  console.log(name, ...methods.map((method) => passes(method, ...pair)));
}

const strict = require('node:assert/strict');
console.log(strict === assert.strict, strict.equal === assert.strictEqual, assert.ok === assert);
new assert.Assert({ skipPrototype: true }).deepEqual(...pairs.prototype);
