// `util.styleText`, and whether a stream should get colors.

const check = require('../internal/check');
const { invalidArgType, invalidArgValue } = require('../internal/errors');
const { colors, escapeCode, paint } = require('./colors');

/** @type {(stream: any) => boolean} */
function takesColors(stream) {
  const { FORCE_COLOR, NO_COLOR, NODE_DISABLE_COLORS, TERM } = process.env;
  if (FORCE_COLOR !== undefined) return ['', '1', '2', '3', 'true'].includes(FORCE_COLOR);
  if (!stream.isTTY) return false;
  return stream.getColorDepth ? stream.getColorDepth() > 2 : !NO_COLOR && !NODE_DISABLE_COLORS && TERM !== 'dumb';
}

/** @param {string} format As in "#f80" or "#ff8800". */
function hexCodes(format) {
  if (!/^#([\da-f]{3}){1,2}$/i.test(format)) {
    throw invalidArgValue('format', format, 'must be a valid hex color (#RGB or #RRGGBB)');
  }
  const digits = format.length === 4 ? format.replace(/\w/g, '$&$&') : format;
  return [
    `38;2;${digits
      .match(/\w\w/g)
      .map((pair) => parseInt(pair, 16))
      .join(';')}`,
    39,
  ];
}

/** @param {any} format */
function codesOf(format) {
  if (typeof format === 'string' && format.startsWith('#')) return hexCodes(format);
  return colors[check.oneOf(format, 'format', Object.getOwnPropertyNames(colors))];
}

/**
 * Where a style inside the text ends, this one takes over again.
 * @type {(text: string, codes: (number | string)[]) => string}
 */
function paintAround(text, codes) {
  const [on, off] = codes.map(escapeCode);
  // Bold and dim add up, so the inner one has to be turned off first.
  const resume = codes[1] === colors.bold[1] ? off + on : on;
  return paint(
    text.replaceAll(off, (_, offset) => (offset + off.length < text.length ? resume : off)),
    codes,
  );
}

/** @param {any} stream */
function checkStream(stream) {
  if (typeof stream?.write === 'function' || typeof stream?.pipe === 'function') return stream;
  throw invalidArgType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
}

/** @type {(format: string | string[], text: string, options?: { validateStream?: boolean, stream?: any }) => string} */
function styleText(format, text, options = {}) {
  check.string(text, 'text');
  const { validateStream = true, stream } = check.object(options, 'options');
  check.boolean(validateStream, 'options.validateStream');
  const isColored = !validateStream || takesColors(checkStream(stream ?? process.stdout));
  const styles = [format]
    .flat()
    .filter((name) => name !== 'none')
    .map(codesOf);
  return isColored ? styles.reduceRight(paintAround, text) : text;
}

const getColorDepth = () => (takesColors({ isTTY: true }) ? 8 : 1);

/** @type {{ getColorDepth(): number, hasColors(count?: number): boolean }} What a terminal's stream says of its colours. */
const colorFacts = { getColorDepth, hasColors: (count = 16) => count <= 2 ** getColorDepth() };

module.exports = { colorFacts, styleText, takesColors };
