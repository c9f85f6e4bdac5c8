// Finding and reading the files of modules.

const native = require('../native');
const path = require('../path');

/** @type {Map<string, string | undefined>} The `type` of the package that each directory is in. */
const packageTypes = new Map();

/** @type {(specifier: string) => boolean} */
const isPath = (specifier) => /^(\.{0,2}\/|\.{1,2}$)/.test(specifier);

/** @type {(file: string) => 'file' | 'directory' | undefined} */
function kindOf(file) {
  try {
    return (native.stat(file, undefined)[0][1] & 0o170000) === 0o040000 ? 'directory' : 'file';
  } catch (thrown) {
    if (Error.isError(thrown)) throw thrown;
    return undefined;
  }
}

/**
 * Without symbolic links. A pipe, such as `/dev/stdin`, has no such path.
 * @type {(file: string) => string}
 */
function realPath(file) {
  try {
    return /** @type {string} */ (native.realpath(file, undefined));
  } catch {
    return file;
  }
}

/** @type {(file: string) => string} */
function readSource(file) {
  try {
    return native.readSource(file);
  } catch (thrown) {
    const { asFailure, fileError } = require('../internal/system_error');
    throw fileError(asFailure(thrown), 'open', file);
  }
}

/** @type {(file: string) => any} */
function readJson(file) {
  const text = readSource(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${file}: ${error.message}`);
  }
}

/** @type {(dir: string) => any} */
function manifestIn(dir) {
  const file = path.join(dir, 'package.json');
  return kindOf(file) === 'file' ? Object(readJson(file)) : undefined;
}

/** @type {(dir: string) => string | undefined} */
function packageType(dir) {
  if (!packageTypes.has(dir)) {
    const manifest = manifestIn(dir);
    packageTypes.set(
      dir,
      manifest || dir === '/' || dir.endsWith('/node_modules') ? manifest?.type : packageType(path.dirname(dir)),
    );
  }
  return packageTypes.get(dir);
}

/**
 * What a file is by its name and its package. Undefined if only its syntax can tell.
 * @type {(file: string) => string | undefined}
 */
function declaredFormat(file) {
  const extension = path.extname(file);
  const { notSupported } = require('../internal/errors');
  if (extension === '.node') throw notSupported(`The native add-on '${file}'`);
  if (/^\.[cm]?ts$/.test(extension)) throw notSupported(`The TypeScript file '${file}'`);
  return { '.cjs': 'commonjs', '.mjs': 'module', '.json': 'json' }[extension] ?? packageType(path.dirname(file));
}

/** @type {(base: string, endings: string[]) => string | undefined} */
const firstFile = (base, endings) => endings.map((ending) => base + ending).find((file) => kindOf(file) === 'file');

/**
 * The file that `require` means by an absolute path.
 * @type {(target: string) => string | undefined}
 */
function findRequired(target) {
  const asFile = (base) => firstFile(base, ['', '.js', '.json', '.node']);
  const asIndex = (dir) => firstFile(path.join(dir, 'index'), ['.js', '.json']);
  const asDirectory = () => {
    const main = manifestIn(target)?.main;
    const named = typeof main === 'string' ? path.resolve(target, main) : undefined;
    return (named && (asFile(named) ?? asIndex(named))) ?? asIndex(target);
  };
  const found = asFile(target) ?? asDirectory();
  return found && realPath(found);
}

/**
 * The file that a package's name, or an `#import` of one, means to the module `from`. Undefined if there is none.
 * @type {(specifier: string, from: string, isImport: boolean) => string | undefined}
 */
function findInPackage(specifier, from, isImport) {
  const [code, text] = native.findPackage(specifier, path.dirname(from), isImport);
  if (!code) return text;
  if (code === 'MODULE_NOT_FOUND') return undefined;
  const Kind = /IMPORT|SPECIFIER/.test(code) ? TypeError : Error;
  throw require('../internal/errors').coded(Kind, code, `${text}, imported from ${from}`);
}

module.exports = { declaredFormat, findInPackage, findRequired, isPath, kindOf, readJson, readSource, realPath };
