// How `inspect` writes primitives and property keys.

const NAMED_ESCAPES = { '\b': '\\b', '\t': '\\t', '\n': '\\n', '\f': '\\f', '\r': '\\r', '\\': '\\\\', "'": "\\'" };
const UNPRINTABLE = /[\p{Cc}\p{Cs}\\]/gu;
const UNPRINTABLE_OR_QUOTE = /[\p{Cc}\p{Cs}\\']/gu;
const LONGEST_UNSPLIT_STRING = 16;

/**
 * As in "3 more items".
 * @type {(count: number, noun: string) => string}
 */
const counted = (count, noun) => `${count} ${noun}${count > 1 ? 's' : ''}`;

/** @param {string} character */
function escapeCharacter(character) {
  const hex = character.charCodeAt(0).toString(16);
  return NAMED_ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, '0')}`);
}

/** @param {string} text */
function quote(text) {
  const isFree = (mark) => !text.includes(mark) && !(mark === '`' && text.includes('${'));
  const mark = ["'", '"', '`'].find(isFree) ?? "'";
  return mark + text.replace(mark === "'" ? UNPRINTABLE_OR_QUOTE : UNPRINTABLE, escapeCharacter) + mark;
}

/** @type {(text: string, options: any, indent: number) => string} */
function printString(text, { breakLength, compact, maxStringLength, stylize }, indent) {
  const excess = text.length - maxStringLength;
  const shown = excess > 0 ? text.slice(0, maxStringLength) : text;
  const isLong = shown.length > Math.max(LONGEST_UNSPLIT_STRING, breakLength - indent - 4);
  const lines = isLong && compact !== true ? shown.split(/(?<=\n)/) : [shown];
  const joined = lines.map((line) => stylize(quote(line), 'string')).join(` +\n${' '.repeat(indent + 2)}`);
  return excess > 0 ? `${joined}... ${counted(excess, 'more character')}` : joined;
}

/** @param {string} digits */
function separateThousands(digits) {
  if (digits.includes('e')) return digits;
  const [whole, fraction] = digits.split('.');
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, '_');
  return fraction ? `${grouped}.${fraction.replace(/\d{3}\B/g, '$&_')}` : grouped;
}

/** @type {(value: number | bigint, options: any) => string} */
function printDigits(value, { numericSeparator }) {
  if (numericSeparator) return separateThousands(String(value));
  return Object.is(value, -0) ? '-0' : String(value);
}

/**
 * @param {any} value
 * @param {any} options
 * @param {number} indent The column that a long string's further lines are relative to.
 * @returns {string}
 */
function printPrimitive(value, options, indent) {
  const type = value === null ? 'null' : typeof value;
  if (type === 'string') return printString(value, options, indent);
  if (type === 'number') return options.stylize(printDigits(value, options), type);
  if (type === 'bigint') return options.stylize(`${printDigits(value, options)}n`, type);
  return options.stylize(String(value), type);
}

/** @type {(key: string | symbol, options: any) => string} */
function printKey(key, { stylize }) {
  if (typeof key === 'symbol') return stylize(String(key).replace(UNPRINTABLE_OR_QUOTE, escapeCharacter), 'symbol');
  if (key === '__proto__') return "['__proto__']";
  return /^[A-Za-z_]\w*$/.test(key) ? stylize(key, 'name') : stylize(quote(key), 'string');
}

module.exports = { counted, printKey, printPrimitive };
