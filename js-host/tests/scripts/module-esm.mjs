// Imports of each kind, and the order in which they run.
import typed, { bump, live } from './modules/typed/main.js';
import counter, { name } from './modules/counter.js';
import { slow } from './modules/slow.mjs';
import data from './modules/data.json' with { type: 'json' };
import * as detected from './modules/detected.js';
import EventEmitter, { once } from 'events';
import { createRequire } from 'node:module';
import { argv } from 'node:process';
import { fileURLToPath } from 'node:url';

bump();
console.log(typed, live, name, counter.next(), slow, data, detected, once === EventEmitter.once);
console.log(fileURLToPath(import.meta.url) === import.meta.filename, argv[1].endsWith('module-esm.mjs'), import.meta.main);
console.log(import.meta.resolve('./x.js') === new URL('x.js', import.meta.url).href, import.meta.resolve('fs'));
console.log(createRequire(import.meta.url)('./modules/counter').next(), typeof __dirname, typeof module, this);
console.log((await import('./modules/typed/main.js?again')).live);
for (const specifier of ['./modules/counter', './modules/directory', './modules/data.json', './modules/failing.js', 'node:nothing']) {
  await import(specifier).catch((error) => console.log(specifier, error.name, error.code));
}
