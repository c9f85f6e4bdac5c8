// Finding, running and caching files with require.
const path = require('node:path');
const attempt = (id) => {
  try {
    console.log(id, require(id));
  } catch (error) {
    console.log(id, error.name, error.code);
  }
};
console.log(require.main === module, module.id, this === module.exports, path.basename(__dirname), module.loaded);
console.log(require('./modules/counter').next(), require('./modules/../modules/counter.js').next());
delete require.cache[require.resolve('./modules/counter')];
console.log(require('./modules/counter').next(), require('fs') === require('node:fs'), require.resolve('node:fs'));
['cycle_a', 'data', 'directory', 'directory/', 'failing', 'failing', 'missing', 'awaits.mjs'].forEach((name) => attempt(`./modules/${name}`));
['', 'node:nothing', 42].forEach(attempt);
console.log(require('./modules/typed/main.js').default, require('./modules/detected.js').detected);
import('./modules/literal.cjs').then((namespace) => console.log(namespace.add(1, 2), namespace.default.twice(4)));
