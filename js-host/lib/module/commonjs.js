// CommonJS modules.

const check = require('../internal/check');
const { coded, invalidArgValue } = require('../internal/errors');
const { WRAPPER_HEAD } = require('../internal/stack');
const native = require('../native');
const path = require('../path');
const { builtinName, exportsOf } = require('./builtins');
const { declaredFormat, findInPackage, findRequired, isPath, readJson, readSource } = require('./files');

/** @type {Record<string, Module>} */
const cache = Object.create(null);
/** @type {Module | undefined} */
let main;

/** @type {(source: string, filename: string) => Function} */
function compile(source, filename) {
  const opened = WRAPPER_HEAD + source.replace(/^#!/, '//');
  try {
    return native.evaluateScript(`${opened}\n})`, filename);
  } catch (error) {
    // This fails too, and does not blame a bracket of ours for one that the file lacks.
    native.evaluateScript(opened, filename);
    throw error;
  }
}

/** What a file that does not compile as a script must have, to be tried as an ES module. */
const MODULE_SYNTAX = /(^|[;{}\s])(import\s*[\s{*'".]|export\s*[\s{*]|await[\s(])/;

/**
 * Reads a file, and compiles it if it is CommonJS.
 * @type {(file: string) => { format: string, source?: string, body?: Function }}
 */
function examine(file) {
  const format = declaredFormat(file);
  if (format === 'json') return { format };
  const source = readSource(file);
  if (format === 'module') return { format, source };
  try {
    return { format: 'commonjs', source, body: compile(source, file) };
  } catch (error) {
    if (format || !(error instanceof SyntaxError) || !MODULE_SYNTAX.test(source)) throw error;
    return { format: 'module', source };
  }
}

/** @type {(specifier: string, from?: string) => string} */
function resolve(specifier, from) {
  if (check.string(specifier, 'id') === '') throw invalidArgValue('id', specifier, 'must be a non-empty string');
  if (builtinName(specifier)) return specifier;
  const target = () => path.resolve(path.dirname(from ?? '/'), specifier) + (specifier.endsWith('/') ? '/' : '');
  const file = isPath(specifier) ? findRequired(target()) : findInPackage(specifier, from, false);
  if (file) return file;
  const lines = [`Cannot find module '${specifier}'`];
  if (from) lines.push('Require stack:', `- ${from}`);
  throw coded(Error, 'MODULE_NOT_FOUND', lines.join('\n'), { requireStack: from ? [from] : [] });
}

class Module {
  /** @param {string} filename @param {Module | null} [parent] */
  constructor(filename, parent) {
    this.id = parent === null ? '.' : filename;
    this.path = path.dirname(filename);
    /** @type {any} */
    this.exports = {};
    this.filename = filename;
    this.loaded = false;
    /** @type {Module[]} */
    this.children = [];
    Object.defineProperty(this, 'parent', { value: parent, writable: true });
  }

  /** @type {string[]} The folders in which its packages are looked for. */
  get paths() {
    const folders = this.path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
    return folders
      .filter((it) => !it.endsWith('/node_modules'))
      .map((it) => `${it}/node_modules`)
      .reverse();
  }

  /** @type {(specifier: string) => any} */
  require(specifier) {
    const file = resolve(specifier, this.filename);
    return isPath(file) ? load(file, this) : exportsOf(builtinName(file));
  }
}

/** @type {(module: Module) => Function} */
function requireFor(module) {
  const require = (specifier) => module.require(specifier);
  const resolveHere = (specifier, options) => {
    for (const folder of options?.paths ?? []) {
      try {
        return resolve(specifier, path.resolve(folder, 'index.js'));
      } catch (error) {
        if (error.code !== 'MODULE_NOT_FOUND' || folder === options.paths.at(-1)) throw error;
      }
    }
    return resolve(specifier, module.filename);
  };
  return Object.assign(require, { cache, main, resolve: resolveHere });
}

/** @type {(module: Module, body: Function) => void} */
function run(module, body) {
  body.call(module.exports, module.exports, requireFor(module), module, module.filename, module.path);
  module.loaded = true;
}

/**
 * The exports of a file, which is run unless it has been.
 * @type {(file: string, parent?: Module) => any}
 */
function load(file, parent) {
  if (cache[file]) return cache[file].exports;
  const { format, body } = examine(file);
  const child = (cache[file] = new Module(file, parent));
  try {
    if (body) run(child, body);
    else child.exports = format === 'json' ? readJson(file) : require('./esm').requireModule(file);
    child.loaded = true;
  } finally {
    if (!child.loaded) delete cache[file];
  }
  parent?.children.push(child);
  return child.exports;
}

/** @type {(file: string, body: Function) => any} Gives its exports. */
function runMain(file, body) {
  main = cache[file] = new Module(file, null);
  run(main, body);
  return main.exports;
}

/** @type {(filename: any) => Function} */
function createRequire(filename) {
  const file = String(filename).startsWith('file:') ? require('../url').fileURLToPath(filename) : filename;
  if (typeof file === 'string' && path.isAbsolute(file)) {
    return requireFor(new Module(file.endsWith('/') ? `${file}index.js` : file));
  }
  throw invalidArgValue('filename', filename, 'must be a file URL object, file URL string, or absolute path string');
}

module.exports = { compile, createRequire, examine, load, resolve, runMain };
