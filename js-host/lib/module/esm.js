// ES modules. The engine links and runs them, and asks here what each specifier means.

const { coded, notSupported } = require('../internal/errors');
const native = require('../native');
const path = require('../path');
const { URL, fileURLToPath, pathToFileURL } = require('../url');
const { builtinName, exportsOf: builtinExports } = require('./builtins');
const commonjs = require('./commonjs');
const { findInPackage, isPath, kindOf, readSource, realPath } = require('./files');

/** The modules that are loaded but have not run to their end. The engine cannot link to one from inside it. */
const unfinished = new Set();
const FINISHED = 'phaseloop.moduleFinished';
Object.defineProperty(globalThis, Symbol.for(FINISHED), { value: (url) => unfinished.delete(url) });

/** @type {string | undefined} */
let entry;
/** @type {Set<string> | undefined} What the `require` under way has loaded. Those modules may import each other. */
let required;
let importers = 0;

/** A script's name is a path, and a module's a URL. */
const urlOf = (name) => (name.startsWith('file:') ? name : pathToFileURL(name).href);

/** @type {(specifier: string, base: string) => string} */
function locate(specifier, base) {
  const name = builtinName(specifier);
  if (name) return `node:${name}`;
  if (isPath(specifier)) return new URL(specifier, urlOf(base)).href;
  if (URL.canParse(specifier)) return new URL(specifier).href;
  const from = fileURLToPath(urlOf(base));
  const file = findInPackage(specifier, from, true);
  if (file) return pathToFileURL(file).href;
  throw coded(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find package '${specifier}' imported from ${from}`);
}

/** @type {(url: string, isJson: boolean, type?: string) => void} */
function checkType(url, isJson, type) {
  if (type === (isJson ? 'json' : undefined)) return;
  if (type === undefined) {
    throw coded(TypeError, 'ERR_IMPORT_ATTRIBUTE_MISSING', `Module "${url}" needs an import attribute of "type: json"`);
  }
  if (type === 'json')
    throw coded(TypeError, 'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE', `Module "${url}" is not of type "json"`);
  throw coded(
    TypeError,
    'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED',
    `Import attribute "type" with value "${type}" is not supported`,
  );
}

/**
 * Gives an error of linking a place: the first line of these modules that matches. The engine does not tell where it was.
 * @type {(error: any, urls: Iterable<string>, isTheLine: (line: string) => boolean) => any}
 */
function blame(error, urls, isTheLine) {
  if (!Error.isError(error) || error.stack.includes('\n    at ')) return error;
  for (const url of urls) {
    const index = readSource(fileURLToPath(url)).split('\n').findIndex(isTheLine);
    if (index < 0) continue;
    error.stack += `\n    at ${url}:${index + 1}:1`;
    break;
  }
  return error;
}

/**
 * The name by which the engine is to know a module.
 * @type {(specifier: string, base: string, type?: string) => string}
 */
function resolveImport(specifier, base, type) {
  try {
    return nameFor(specifier, base, type);
  } catch (error) {
    const importers = base.startsWith('file:') ? [base] : [];
    throw blame(error, importers, (line) => line.includes(`'${specifier}'`) || line.includes(`"${specifier}"`));
  }
}

/** @type {(specifier: string, base: string, type?: string) => string} */
function nameFor(specifier, base, type) {
  const url = new URL(locate(specifier, base));
  if (url.protocol === 'node:') return url.href;
  if (url.protocol !== 'file:') throw notSupported(`Importing a '${url.protocol}' URL`);
  const file = fileURLToPath(url);
  const [kind, importer] = [kindOf(file), `imported from ${base.startsWith('file:') ? fileURLToPath(base) : base}`];
  if (!kind) throw coded(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find module '${file}' ${importer}`, { url: url.href });
  if (kind === 'directory') {
    const message = `Directory import '${file}' is not supported resolving ES modules ${importer}`;
    throw coded(Error, 'ERR_UNSUPPORTED_DIR_IMPORT', message, { url: url.href });
  }
  const name = pathToFileURL(realPath(file)).href + url.search + url.hash;
  checkType(name, file.endsWith('.json'), type);
  if (required && unfinished.has(name) && !required.has(name)) {
    throw coded(Error, 'ERR_REQUIRE_CYCLE_MODULE', `Cannot require() ES Module ${file} in a cycle.`);
  }
  return name;
}

/**
 * A module that exports what `exportsOf` returns when it is run, and these properties of that.
 * @type {(names: string[], exportsOf: () => unknown, standIns?: object) => [string, object]}
 */
function facade(names, exportsOf, standIns = {}) {
  const named = [...new Set(names)].filter((name) => name !== 'default');
  const lines = named.map(
    (name, i) =>
      `const _${i} = import.meta.pick(all, ${JSON.stringify(name)}); export { _${i} as ${JSON.stringify(name)} };`,
  );
  const pick = (all, name) => (Object.hasOwn(standIns, name) ? (all[name] ?? standIns[name]) : all?.[name]);
  return [['const all = import.meta.exportsOf(); export default all;', ...lines].join('\n'), { exportsOf, pick }];
}

/**
 * The names that CommonJS source seems to export. It cannot be run to find out, since that would be out of turn.
 * @type {(source: string, file: string, seen?: Set<string>) => string[]}
 */
function apparentExports(source, file, seen = new Set([file])) {
  const assigned = source.matchAll(/\bexports(?:\.|\[['"]|,\s*['"])([\w$]+)/g);
  const literal = /\bmodule\.exports\s*=\s*(\{[^]*)/.exec(source)?.[1] ?? '';
  const listed = literal.matchAll(/[{,]\s*(?:async\s+)?\*?['"]?([A-Za-z_$][\w$]*)['"]?\s*(?=[:,}(])/g);
  const passedOn = source.matchAll(/(?:\bmodule\.exports\s*=|__export(?:Star)?\(|\.\.\.)\s*require\(['"]([^'"]+)/g);
  const inherited = [...passedOn].flatMap(([, specifier]) => {
    try {
      const other = commonjs.resolve(specifier, file);
      return seen.has(other) ? [] : apparentExports(readSource(other), other, seen.add(other));
    } catch {
      // The line may never run. If it does, it will say what is wrong.
      return [];
    }
  });
  return [...assigned, ...listed].map(([, name]) => name).concat(inherited);
}

/**
 * The source of a module, and the properties of its `import.meta`.
 * @type {(url: string) => [string, object]}
 */
function loadImport(url) {
  if (url.startsWith('node:')) {
    const exports = builtinExports(builtinName(url));
    const standIns = require('./left_out').standInsFor(builtinName(url));
    return facade([...Object.keys(exports), ...Object.keys(standIns)], () => exports, standIns);
  }
  const filename = fileURLToPath(url);
  const { format, source = '' } = commonjs.examine(filename);
  if (format !== 'module') return facade(apparentExports(source, filename), () => commonjs.load(filename));
  unfinished.add(url);
  required?.add(url);
  const resolve = (specifier) => locate(`${specifier}`, url);
  const meta = { dirname: path.dirname(filename), filename, main: url === entry, resolve, url };
  return [`${source}\n;globalThis[Symbol.for('${FINISHED}')](${JSON.stringify(url)});`, meta];
}

/** @type {(file: string) => [Promise<void>, any]} */
function evaluate(file) {
  const source = `export * as namespace from ${JSON.stringify(urlOf(file))};`;
  try {
    return native.evaluateModule(`phaseloop-importer-${++importers}`, source);
  } catch (error) {
    const [, name] = /^Could not find export '(\w+)'/.exec(error?.message) ?? [];
    const mention = new RegExp(
      name === 'default' ? '^import\\s+\\w' : `(^import.*|^\\s*)\\b${name}\\b\\s*(,|}|as\\b|$)`,
    );
    throw name ? blame(error, unfinished, (line) => mention.test(line)) : error;
  }
}

/**
 * Runs the main module, whose source may be given. Gives the promise of its end, and a way to its namespace.
 * @type {(file: string, source?: string) => [Promise<void>, () => any]}
 */
function runMain(file, source) {
  entry = urlOf(file);
  const [ended, namespace] = source === undefined ? evaluate(file) : native.evaluateModule(file, source);
  return [ended, () => (source === undefined ? namespace.namespace : namespace)];
}

/**
 * The namespace of a module, for `require`.
 * @type {(file: string) => any}
 */
function requireModule(file) {
  const outer = required;
  let ended, importer;
  try {
    required = new Set();
    [ended, importer] = evaluate(file);
  } finally {
    required = outer;
  }
  const [state, reason] = native.promiseState(ended);
  ended.catch(() => {});
  if (state === 'rejected') throw reason;
  if (state === 'fulfilled') return importer.namespace['module.exports'] ?? importer.namespace;
  const message = `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  From ${file}`;
  throw coded(Error, 'ERR_REQUIRE_ASYNC_MODULE', message);
}

module.exports = { loadImport, requireModule, resolveImport, runMain };
