// The rules for the fields of a head.

const { coded } = require('../internal/errors');

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Of these, a second one is dropped. */
const SINGLE = new Set(
  `age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since last-modified
  location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/),
);

/** @type {(name: unknown, label?: string) => void} */
function validateHeaderName(name, label = 'Header name') {
  if (typeof name === 'string' && TOKEN.test(name)) return;
  throw coded(TypeError, 'ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${name}"]`);
}

/** @type {(text: unknown) => boolean} A line break would let the text add fields of its own. */
const isFieldText = (text) => !/[^\t -~\x80-\xff]/.test(`${text}`);

/** @type {(name: string, value: unknown) => void} */
function validateHeaderValue(name, value) {
  if (value === undefined)
    throw coded(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`);
  if (!isFieldText(value))
    throw coded(TypeError, 'ERR_INVALID_CHAR', `Invalid character in header content ["${name}"]`);
}

/**
 * Fields by their lower-case names, from names and values in turn.
 * @type {(raw: string[]) => Record<string, string[]>}
 */
function distinct(raw) {
  const fields = Object.create(null);
  for (let index = 0; index < raw.length; index += 2) (fields[raw[index].toLowerCase()] ??= []).push(raw[index + 1]);
  return fields;
}

/** @type {(fields: Record<string, string[]>, joinsAll?: boolean) => Record<string, any>} */
function joined(fields, joinsAll) {
  const join = ([name, values]) => {
    if (name === 'set-cookie') return [name, [...values]];
    return [name, SINGLE.has(name) && !joinsAll ? values[0] : values.join(name === 'cookie' ? '; ' : ', ')];
  };
  return Object.fromEntries(Object.entries(fields).map(join));
}

/** @type {(value: unknown) => string[]} The items of a list such as `keep-alive, Upgrade`. */
const itemsOf = (value) =>
  value === undefined
    ? []
    : `${value}`
        .toLowerCase()
        .split(',')
        .map((item) => item.trim());

module.exports = { distinct, isFieldText, itemsOf, joined, validateHeaderName, validateHeaderValue };
