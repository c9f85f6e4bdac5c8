// Taking paths apart and putting them together.

const path = require('node:path');

function show(...attempts) {
  for (const attempt of attempts) {
    try {
      console.log(attempt());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
}

const readers = ['normalize', 'dirname', 'basename', 'extname', 'isAbsolute', 'parse'];
const samples = ['', '.', '..', '/', '//', '//a', 'a/', './', 'a//b.c/', '/a/../../b', '../a/..', '.rc', 'a.b.c', 'a.'];
for (const sample of samples) {
  const results = readers.map((name) => path[name](sample));
  console.log(JSON.stringify([sample, ...results, path.format(path.parse(sample))]));
  console.log([path.join('x', '', sample), path.resolve('/x/y', sample), path.relative('/a/c', `/${sample}`)]);
}
console.log(path.basename('/a/b.js', '.js'), path.basename('/a/.js', '.js'), path.join());
console.log(path.resolve() === process.cwd(), path.relative('a', 'b/c'), path.sep, path.delimiter);
console.log(path.format({ root: '/', name: 'a', ext: 'txt' }));
console.log(path.format({ root: '/', dir: 'd', base: 'b', ext: 'x' }));
console.log(path.posix === path, require('node:path/posix') === path);
show(
  () => path.join('a', 1),
  () => path.resolve('a', null),
  () => path.relative('a'),
  () => path.basename('a', 1),
  () => path.format('a'),
);
