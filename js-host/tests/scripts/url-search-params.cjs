// URLSearchParams: its sources, methods, iterators and printed form.

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

for (const init of [undefined, '?a=1&&b&c=%zz+%C3%A9', { a: [1, 2], '\ud800': null }, new Map([['k', '~ *&']])]) {
  const made = new URLSearchParams(init);
  console.log(made, made.size, `${made}`);
}
const params = new URLSearchParams('b=1&a=2&b=3&a=1&c=4');
console.log(params.get('b'), params.get('z'), params.getAll('a'), params.has('a', 1), params.has('a', 3));
params.sort();
console.log(params.keys(), params.entries(), [...params.values()]);
params.set('b', 5);
params.set('d', 6);
params.delete('a', '2');
console.log(Object.fromEntries(params), new URLSearchParams(params).toString());
params.forEach((value, name) => {
  console.log(name, value);
  params.delete('c');
});
console.log(new URLSearchParams({ first: 'x'.repeat(40), second: 'y'.repeat(40) }));
show(
  () => new URLSearchParams([['a']]),
  () => new URLSearchParams({ [Symbol.iterator]: 1 }),
  () => params.append('a'),
  () => params.get(),
  () => params.forEach(),
);
