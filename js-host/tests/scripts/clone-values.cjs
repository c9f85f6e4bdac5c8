// What structuredClone keeps of each kind of value, and what it refuses.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

class Point {
  x = 1;
}
const sparse = Object.assign([], { 1: 'a', length: 3, extra: true });
const boxes = [Object(1), Object('s'), Object(false), Object(2n)];
const values = [undefined, -0, 1n, new Point(), sparse, new Date(0), /a\/b/giu, boxes, Buffer.from('a'), [[], [[1]]]];
for (const value of values) console.log(structuredClone(value));
console.log(structuredClone(JSON.parse('{"__proto__":{"a":1},"toString":2}')));

const loop = { map: new Map(), set: new Set(), list: [] };
loop.map.set(loop, loop.list).set([1], [2]);
loop.set.add(loop.set);
loop.list.push(loop.map);
console.log(structuredClone(loop));

let reads = 0;
const lazy = {
  get first() {
    delete this.second;
    return ++reads;
  },
  second: 2,
  [Symbol('skipped')]: 3,
};
console.log(structuredClone([lazy, lazy]), reads);

const original = Object.assign(new RangeError('far', { cause: null }), { code: 'dropped' });
original.cause = original;
const error = structuredClone(original);
console.log(error instanceof RangeError, error.message, error.cause === error, error.stack === original.stack);
console.log(Object.keys(error), structuredClone(new AggregateError([], 'many')).name);
const exception = structuredClone(new DOMException('stop', 'AbortError'));
console.log(exception instanceof DOMException, exception.name, exception.message, exception.code);

const refused = [() => 1, Symbol('s'), Object(Symbol()), new Proxy({}, {}), Promise.resolve(), new WeakMap()];
refused.push(new WeakRef(loop), new Map().keys(), new URL('http://a.example'));
show(...refused.map((value) => () => structuredClone({ value })));
