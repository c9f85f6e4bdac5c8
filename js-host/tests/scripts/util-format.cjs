// The placeholders of format, and util.types.
const { format, formatWithOptions, types } = require('node:util');

const cycle = {};
cycle.self = cycle;
class Named {
  toString() {
    return 'named';
  }
}
const values = ['12.5px', -0, 3n, null, undefined, Symbol('s'), [1, [2]], { a: { b: 1 } }, new Named(), cycle];
for (const placeholder of ['%s', '%d', '%i', '%f', '%o', '%O', '%c']) {
  console.log(placeholder, values.map((value) => format(placeholder, value)).join(' | '));
}
console.log(format('%j %j %j', { a: [1] }, undefined, cycle));
console.log([format(), format('%%'), format('%% %s %s %x %', 1), format('%s', 1, 'a', ['b']), format(1, '%s', 'a')]);
console.log(formatWithOptions({ colors: true, numericSeparator: true }, '%d %O', 1000, 1000, true, 'text'));

const samples = [{}, Object.create(Date.prototype), new Date(), /a/, new Map(), new Set().values(), new TypeError()];
samples.push(Promise.resolve(), new Proxy({}, {}), Object(1), async function* () {});
samples.push(new Int8Array(), new ArrayBuffer());
for (const sample of samples) console.log(Object.keys(types).filter((name) => types[name](sample)).sort().join());
