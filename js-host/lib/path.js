// The path module, for POSIX paths.

const check = require('./internal/check');
const { notSupported } = require('./internal/errors');

/** The names along a path, with '.' and '..' worked out. Only a relative path keeps '..', at its start. */
function namesOf(path) {
  const names = [];
  for (const name of path.split('/')) {
    if (name === '' || name === '.') continue;
    if (name !== '..') names.push(name);
    else if (names.length > 0 && names.at(-1) !== '..') names.pop();
    else if (!path.startsWith('/')) names.push(name);
  }
  return names;
}

/** Splits a path into its last name and all that comes before it. Slashes at the end are dropped. */
function splitLast(path) {
  let end = check.string(path, 'path').length;
  while (path[end - 1] === '/') end--;
  const start = path.slice(0, end).lastIndexOf('/') + 1;
  return { head: path.slice(0, start), name: path.slice(start, end) };
}

const rootOf = (path) => (isAbsolute(path) ? '/' : '');

/** @type {(path: string) => boolean} */
function isAbsolute(path) {
  return check.string(path, 'path').startsWith('/');
}

/** @type {(path: string) => string} */
function normalize(path) {
  const tidy = rootOf(path) + namesOf(path).join('/') || '.';
  return path.endsWith('/') && tidy !== '/' ? `${tidy}/` : tidy;
}

/** @type {(...paths: string[]) => string} */
function join(...paths) {
  return normalize(paths.filter((path) => check.string(path, 'path') !== '').join('/'));
}

/** @type {(...paths: string[]) => string} */
function resolve(...paths) {
  const start = paths.findLastIndex((path, index) => isAbsolute(check.string(path, `paths[${index}]`)));
  const parts = start === -1 ? [process.cwd(), ...paths] : paths.slice(start);
  return `/${namesOf(parts.join('/')).join('/')}`;
}

/** @type {(from: string, to: string) => string} */
function relative(from, to) {
  const source = namesOf(resolve(check.string(from, 'from')));
  const target = namesOf(resolve(check.string(to, 'to')));
  let shared = 0;
  while (shared < source.length && source[shared] === target[shared]) shared++;
  return [...source.slice(shared).fill('..'), ...target.slice(shared)].join('/');
}

/** @type {(path: string) => string} */
function dirname(path) {
  const { head } = splitLast(path);
  // POSIX lets exactly two leading slashes mean something of their own.
  return head === '//' ? head : head.slice(0, -1) || rootOf(path) || '.';
}

/** @type {(path: string, suffix?: string) => string} */
function basename(path, suffix = '') {
  check.string(suffix, 'suffix');
  const { name } = splitLast(path);
  if (path === suffix) return '';
  return name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}

/** @type {(path: string) => string} */
function extname(path) {
  const { name } = splitLast(path);
  const dot = name.lastIndexOf('.');
  return dot > 0 && name !== '..' ? name.slice(dot) : '';
}

/** @typedef {{ root: string, dir: string, base: string, ext: string, name: string }} PathParts */

/** @type {(path: string) => PathParts} */
function parse(path) {
  const { head, name: base } = splitLast(path);
  const root = rootOf(path);
  const ext = extname(base);
  return { root, dir: head.slice(0, -1) || root, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @type {(parts: Partial<PathParts>) => string} */
function format(parts) {
  const { root, dir, base, ext, name } = check.object(parts, 'pathObject');
  const dot = ext && ext[0] !== '.' ? '.' : '';
  const file = base || `${name || ''}${dot}${ext || ''}`;
  return dir && dir !== root ? `${dir}/${file}` : `${root || ''}${file}`;
}

/** @type {(path: string) => string} */
const toNamespacedPath = (path) => path;

/** @type {() => never} */
function matchesGlob() {
  throw notSupported('path.matchesGlob');
}

const posix = {
  resolve,
  normalize,
  isAbsolute,
  join,
  relative,
  toNamespacedPath,
  dirname,
  basename,
  extname,
  format,
  parse,
  matchesGlob,
  sep: '/',
  delimiter: ':',
};

require('./internal/lazy').defineLazily(posix, { win32: () => require('./path/win32') });

module.exports = Object.assign(posix, { posix });
