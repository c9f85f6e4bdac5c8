// How inspect shows each kind of value.
const { inspect } = require('node:util');

const show = (...values) => values.forEach((value) => console.log(inspect(value)));

show(-0, 1e21, 12n, Symbol('a b'), '', "it's", `'"`, '\'"`', 'tab\t\x00\x7f\ud800é😀', null, undefined);
show({ plain: 1, 'not-plain': 2, $: 3, 4: 4, [Symbol('s')]: 5, ['__proto__']: 6 });
show(Object.assign([], { 1: 'a', 5: 'b', length: 7, extra: true }), [[[[1]]]], { a: { b: { c: {}, d: [1] } } });
show(new Map([[{ key: 1 }, new Set([1, 'a'])]]), new Map(), new WeakSet(), new WeakMap());
show(new Uint8Array([1, 2]), new Float64Array([-0]), new BigInt64Array(1), new DataView(new ArrayBuffer(2)));
show(new Date(0), new Date(NaN), /a[/]b/giu, Object.assign(/a/, { note: 1 }));
show(Object(1), Object('ab'), Object(false), Object(1n), Object(Symbol('s')));
show(() => {}, function named() {}, async function later() {}, function* items() {}, async function* stream() {});
show(Math.max, Math, [1].values(), (function* () {})(), (function () { return arguments; })(1));

class Point {
  x = 1;
}
class Tagged extends Point {
  static count = 0;
  get [Symbol.toStringTag]() {
    return 'Shape';
  }
}
class Registry extends Map {}
class WordMap extends Map {}
class Stack extends Array {}
show(Point, Tagged, new Point(), new Tagged(), new Registry([[1, 2]]), new WordMap(), Stack.of(1), [[[new Point()]]]);
show(Object.create(null), Object.create(Object.create(null)), Object.setPrototypeOf([1], null));
show({ get read() { return 1; }, set write(_) {}, get both() { return 1; }, set both(_) {} });

const rejected = Promise.reject(3);
rejected.catch(() => {});
show(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected);

const parent = { children: [] };
parent.children.push({ parent, siblings: parent.children });
show(parent);

const { proxy, revoke } = Proxy.revocable({ a: 1 }, {});
console.log(inspect(proxy), inspect(proxy, { showProxy: true }));
revoke();
show(proxy);

const ages = new Map([['ann', 30], ['bob', 40]]);
const names = ages.keys();
show(names, ages.entries(), new Set([1]).values(), names.next(), names, [...names]);
