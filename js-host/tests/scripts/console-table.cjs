// console.table for each shape of data.
console.table([{ a: 1, b: '漢字' }, { a: [1, 2, 3, 4], c: { x: 1, y: 2, z: 3 } }, 5, [{ q: { r: 1 } }]]);
console.table({ first: { a: 1, b: 2 }, second: 2 }, ['b', 'missing']);
console.table([[1, 2], [3]]);
console.table(new Map([['key', { a: 1 }]]));
console.table(new Set(['a']));
console.table(new Map([[1, 2]]).entries());
console.table([]);
console.table('not tabular');
