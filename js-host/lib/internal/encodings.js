// The names of the encodings that buffers and streams know.

const { coded } = require('./errors');

/** @typedef {'utf8' | 'utf16le' | 'latin1' | 'ascii' | 'hex' | 'base64' | 'base64url'} Encoding */

/** @type {Map<unknown, Encoding>} */
const canonicalNames = new Map([
  ['utf8', 'utf8'],
  ['utf-8', 'utf8'],
  ['utf16le', 'utf16le'],
  ['utf-16le', 'utf16le'],
  ['ucs2', 'utf16le'],
  ['ucs-2', 'utf16le'],
  ['latin1', 'latin1'],
  ['binary', 'latin1'],
  ['ascii', 'ascii'],
  ['hex', 'hex'],
  ['base64', 'base64'],
  ['base64url', 'base64url'],
]);

/**
 * The canonical name of an encoding. A missing name (undefined, null or '') is not an encoding.
 * @param {unknown} name
 * @returns {Encoding | undefined}
 */
function normalizeEncoding(name) {
  return canonicalNames.get(name) ?? canonicalNames.get(String(name).toLowerCase());
}

/**
 * The canonical name of an encoding, or else ERR_UNKNOWN_ENCODING is thrown.
 * @param {unknown} name
 * @returns {Encoding}
 */
function knownEncoding(name) {
  const encoding = normalizeEncoding(name);
  if (!encoding) throw coded(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${String(name)}`);
  return encoding;
}

module.exports = { knownEncoding, normalizeEncoding };
