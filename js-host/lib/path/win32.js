// The paths of Windows. Behind its drive or share, such a path is a POSIX path with other separators.

const check = require('../internal/check');
const posix = require('../path');

const forward = (path) => path.replaceAll('\\', '/');
const backward = (path) => path.replaceAll('/', '\\');

/** @type {(path: string) => { device: string, rest: string, isShare: boolean }} Both parts are as they were written. */
function split(path) {
  const [device] = /^(?:[a-z]:|[\\/]{2}[^\\/]+[\\/]+[^\\/]+)?/i.exec(check.string(path, 'path'));
  return { device, rest: path.slice(device.length), isShare: device.length > 2 };
}

const tidyDevice = (device) => backward(device).replace(/(?<=[^\\])\\+/, '\\');

/** @type {(path: string) => boolean} */
const isAbsolute = (path) => /^([a-z]:)?[\\/]/i.test(check.string(path, 'path'));

/** @type {(path: string) => string} */
function normalize(path) {
  const { device, rest, isShare } = split(path);
  return tidyDevice(device) + backward(posix.normalize(forward(rest) || (isShare ? '/' : '')));
}

/** @type {(...paths: string[]) => string} */
function join(...paths) {
  const [first = '', ...others] = paths.filter((path) => check.string(path, 'path') !== '');
  const joined = [first, ...others].join('\\');
  // Only the first part can begin the name of a share.
  return normalize(/^[\\/]{2}[^\\/]/.test(first) ? joined : joined.replace(/^[\\/]+/, '\\'));
}

/** @type {(...paths: string[]) => string} */
function resolve(...paths) {
  const parts = paths.map(split);
  const device = tidyDevice(parts.findLast((part) => part.device)?.device ?? '');
  const onDevice = parts.filter(
    (part) => !part.device || tidyDevice(part.device).toLowerCase() === device.toLowerCase(),
  );
  return (
    device + backward(posix.resolve(...onDevice.map(({ rest, isShare }) => forward(rest) || (isShare ? '/' : ''))))
  );
}

/** @type {(from: string, to: string) => string} */
function relative(from, to) {
  const [source, target] = [from, to].map((path) => split(resolve(path)));
  if (source.device.toLowerCase() !== target.device.toLowerCase()) return target.device + target.rest;
  const [here, there] = [source, target].map(({ rest }) => rest.split('\\').filter(Boolean));
  let shared = 0;
  while (shared < here.length && here[shared].toLowerCase() === there[shared]?.toLowerCase()) shared++;
  return [...here.slice(shared).fill('..'), ...there.slice(shared)].join('\\');
}

/** @type {(path: string) => { root: string, dir: string, base: string, ext: string, name: string }} */
function parse(path) {
  const { device, rest } = split(path);
  const parts = posix.parse(forward(rest));
  return { ...parts, root: device + rest.slice(0, parts.root.length), dir: device + rest.slice(0, parts.dir.length) };
}

/** @type {(parts: Record<string, string>) => string} */
function format(parts) {
  const { root, dir, base, ext, name } = check.object(parts, 'pathObject');
  return (dir && dir !== root ? `${dir}\\` : root || '') + posix.format({ base, ext, name });
}

/** @type {(path: any) => any} */
function toNamespacedPath(path) {
  if (typeof path !== 'string' || path === '') return path;
  return resolve(path)
    .replace(/^\\\\(?![?.])/, '\\\\?\\UNC\\')
    .replace(/^(?=[a-z]:)/i, '\\\\?\\');
}

const win32 = {
  resolve,
  normalize,
  isAbsolute,
  join,
  relative,
  toNamespacedPath,
  /** @type {(path: string) => string} */
  dirname: (path) => parse(path).dir || '.',
  /** @type {(path: string, suffix?: string) => string} */
  basename: (path, suffix) => posix.basename(forward(check.string(path, 'path').replace(/^[a-z]:/i, '')), suffix),
  /** @type {(path: string) => string} */
  extname: (path) => parse(path).ext,
  format,
  parse,
  matchesGlob: posix.matchesGlob,
  sep: '\\',
  delimiter: ';',
  posix,
};

module.exports = Object.assign(win32, { win32 });
