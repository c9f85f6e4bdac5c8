import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'packages-')));
const files = {
  'package.json': '{ "name": "app", "exports": "./self.cjs", "imports": { "#own": "./self.cjs", "#dep": "plain" } }',
  'self.cjs': 'exports.name = "self";',
  'load.mjs': 'export default (name) => import(name);',
  'node_modules/plain/package.json': '\ufeff{ "main": "lib/entry" }\r\n',
  'node_modules/plain/lib/entry.js': 'module.exports = require("./real");',
  'node_modules/plain/lib/real.js': 'exports.name = "plain with " + require("inner").name;',
  'node_modules/plain/node_modules/inner/index.js': 'exports.name = "its own inner";',
  'node_modules/inner/index.js': 'exports.name = "outer inner";',
  'node_modules/@scope/dual/package.json': JSON.stringify({
    exports: { '.': { browser: './no.js', import: './m.mjs', require: './c.cjs' }, './x/*': './src/*.cjs', './x/secret': null },
  }),
  'node_modules/@scope/dual/m.mjs': 'export const name = "module";',
  'node_modules/@scope/dual/c.cjs': 'exports.name = "commonjs";',
  'node_modules/@scope/dual/src/a.cjs': 'exports.name = "pattern";',
  'node_modules/test/index.js': 'exports.name = "not the built-in";',
  'store/linked/index.js': 'exports.name = require("path").basename(require("path").dirname(__dirname));',
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
  fs.writeFileSync(path.join(root, name), text);
}
fs.symlinkSync('../store/linked', path.join(root, 'node_modules/linked'));

const [require, load] = [createRequire(`${root}/`), (await import(`${root}/load.mjs`)).default];
const outcome = (call) => Promise.try(call).then((found) => found.name, (error) => error.code);
const names = `plain plain/lib/real inner @scope/dual @scope/dual/x/a @scope/dual/x/secret @scope/dual/c.cjs linked test app
  #own #dep #none later`;
for (const name of names.split(/\s+/)) console.log(name, await outcome(() => require(name)), '|', await outcome(() => load(name)));
fs.writeFileSync(`${root}/node_modules/later.js`, 'exports.name = "made meanwhile";');
console.log(require('later').name, require.resolve('inner', { paths: [`${root}/node_modules/plain`] }).slice(root.length));
fs.rmSync(root, { recursive: true });
