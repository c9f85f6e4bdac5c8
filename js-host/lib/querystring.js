// Query strings, in Node's older form.

const { Buffer } = require('./buffer');

/** @type {(text: unknown) => string} */
const escape = (text) => encodeURIComponent(`${text}`);

/** @type {(text: string) => string} Bytes that are no UTF-8 become U+FFFD, and a lone `%` stays. */
const unescape = (text) =>
  `${text}`.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

const isShown = (value) => ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value);

/** @type {(fields: any, separator?: string, equals?: string, options?: any) => string} */
function stringify(fields, separator, equals, options) {
  const encode = options?.encodeURIComponent ?? module.exports.escape;
  const pairs = Object.entries(typeof fields === 'object' ? (fields ?? {}) : {}).flatMap(([name, values]) =>
    [values].flat().map((value) => encode(name) + (equals || '=') + encode(isShown(value) ? `${value}` : '')),
  );
  return pairs.join(separator || '&');
}

/** @type {(text: unknown, separator?: string, equals?: string, options?: any) => Record<string, any>} */
function parse(text, separator, equals, options) {
  const [fields, sign, most] = [Object.create(null), equals || '=', options?.maxKeys ?? 1000];
  const own = options?.decodeURIComponent;
  const decode = (part) => {
    try {
      if (own) return own(part.replaceAll('+', '%20'));
    } catch {
      // As in Node, the usual decoder takes over.
    }
    return module.exports.unescape(part.replaceAll('+', ' '));
  };
  const pairs =
    typeof text === 'string' ? text.split(separator || '&', most > 0 && most < Infinity ? most : undefined) : [];
  for (const pair of pairs.filter(Boolean)) {
    const [first, ...rest] = pair.split(sign);
    const [name, value] = [decode(first), decode(rest.join(sign))];
    if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = name in fields ? [fields[name], value] : value;
  }
  return fields;
}

module.exports = { decode: parse, encode: stringify, escape, parse, stringify, unescape };
