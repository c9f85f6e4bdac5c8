// Line breaks, columns and the options of inspect.
const { inspect } = require('node:util');

const series = (length, make) => Array.from({ length }, (_, index) => make(index));

for (const length of [6, 7, 26, 120]) console.log(series(length, (index) => index ** 2));
console.log(series(20, (index) => 'word'.repeat(1 + (index % 3))), series(9, (index) => '漢字'.repeat(index % 3)));
console.log(series(8, (id) => ({ id })), ['a'.repeat(40), ...series(8, String)], new Uint16Array(40));
for (const length of [58, 59, 60, 61, 62]) console.log({ text: 'x'.repeat(length + 3) });
console.log({ text: 'a line of some length that goes on\n'.repeat(3) });

const sample = {
  z: [1234567.891, 'some text', { deep: { deeper: [null] } }],
  a: new Map([[1, true]]),
  get g() {
    return 1;
  },
};
for (const options of [
  { depth: 0 },
  { depth: null },
  { depth: null, compact: 1 },
  { depth: null, compact: true, breakLength: 30 },
  { compact: false },
  { breakLength: Infinity, sorted: true, getters: true },
  { maxArrayLength: 2, maxStringLength: 4, numericSeparator: true },
  { showHidden: true },
  { colors: true },
]) {
  console.log(inspect(sample, options));
}
console.log(inspect(sample, false, 0));

const custom = (result) => ({ [inspect.custom]: result });
console.log([custom((depth, options) => `${depth}\n${options.stylize('x', 'special')}`), custom(() => ({ a: 1 }))]);
console.log(inspect(custom(() => 'hidden'), { customInspect: false }));

inspect.defaultOptions.depth = 0;
inspect.defaultOptions = { numericSeparator: true };
console.log(sample, 1000000);
