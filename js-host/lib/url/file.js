// Conversions between paths and file URLs.

const check = require('../internal/check');
const { coded, invalidArgType, notSupported } = require('../internal/errors');
const { URL } = require('./class');

/** @typedef {InstanceType<typeof URL>} Url */
/** @typedef {{ windows?: boolean }} PathOptions */

// What a path needs escaped beyond what `encodeURI` does.
const EXTRA_ESCAPES = { '#': '%23', '?': '%3F', '~': '%7E' };

function refuseWindows(options) {
  if (options?.windows) throw notSupported('The "windows" option');
}

function localFileUrl(input, options) {
  refuseWindows(options);
  const url = typeof input === 'string' ? new URL(input) : input;
  if (!url?.href || !url.protocol) throw invalidArgType('path', 'of type string or an instance of URL', input);
  if (url.protocol !== 'file:') throw coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (url.hostname === '') return url;
  const message = `File URL host must be "localhost" or empty on ${process.platform}`;
  throw coded(TypeError, 'ERR_INVALID_FILE_URL_HOST', message);
}

/** @type {(input: string | Url, options?: PathOptions) => string} */
function fileURLToPath(input, options) {
  const url = localFileUrl(input, options);
  if (!/%2f/i.test(url.pathname)) return decodeURIComponent(url.pathname);
  const message = 'File URL path must not include encoded / characters';
  throw coded(TypeError, 'ERR_INVALID_FILE_URL_PATH', message, { input: url });
}

/** @type {(input: string | Url, options?: PathOptions) => Uint8Array} */
function fileURLToPathBuffer(input, options) {
  const { Buffer } = require('../buffer');
  const pieces = localFileUrl(input, options).pathname.split(/%([\da-f]{2})/i);
  return Buffer.concat(pieces.map((piece, index) => Buffer.from(piece, index % 2 === 1 ? 'hex' : 'utf8')));
}

/** @type {(path: string, options?: PathOptions) => Url} */
function pathToFileURL(path, options) {
  refuseWindows(options);
  let absolute = require('../path').resolve(check.string(path, 'path'));
  if (path.endsWith('/') && absolute !== '/') absolute += '/';
  const escaped = encodeURI(absolute.toWellFormed()).replace(/[#?~]/g, (mark) => EXTRA_ESCAPES[mark]);
  return new URL(`file://${escaped}`);
}

module.exports = { fileURLToPath, fileURLToPathBuffer, pathToFileURL };
