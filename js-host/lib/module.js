// The part of `node:module` that loads files.

const { builtinModules, isBuiltin } = require('./module/builtins');
const { createRequire } = require('./module/commonjs');

module.exports = { builtinModules, createRequire, isBuiltin };
