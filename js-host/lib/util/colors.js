// The terminal's text styles by name, and the style that `inspect` gives each kind of value.

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const BRIGHT_HUES = ['gray', ...HUES.slice(1).map((hue) => `${hue}Bright`)];

const ALIASES = {
  grey: 'gray',
  blackBright: 'gray',
  bgGrey: 'bgGray',
  bgBlackBright: 'bgGray',
  faint: 'dim',
  crossedout: 'strikethrough',
  strikeThrough: 'strikethrough',
  crossedOut: 'strikethrough',
  conceal: 'hidden',
  swapColors: 'inverse',
  swapcolors: 'inverse',
  doubleUnderline: 'doubleunderline',
};

const foregrounds = (hues, first) => Object.fromEntries(hues.map((hue, index) => [hue, [first + index, 39]]));
const backgrounds = (hues, first) =>
  Object.fromEntries(hues.map((hue, index) => [`bg${hue[0].toUpperCase()}${hue.slice(1)}`, [first + index, 49]]));

/**
 * The codes that turn each style on and off.
 * @type {Record<string, [number, number]>}
 */
const colors = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  ...foregrounds(HUES, 30),
  ...backgrounds(HUES, 40),
  framed: [51, 54],
  overlined: [53, 55],
  ...foregrounds(BRIGHT_HUES, 90),
  ...backgrounds(BRIGHT_HUES, 100),
});

for (const [alias, name] of Object.entries(ALIASES)) {
  Object.defineProperty(colors, alias, {
    get: () => colors[name],
    set(codes) {
      colors[name] = codes;
    },
    configurable: true,
  });
}

/** @type {Record<string, string>} */
const styles = Object.assign(Object.create(null), {
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: 'red',
  module: 'underline',
});

/** @type {(code: number | string) => string} */
const escapeCode = (code) => `\x1b[${code}m`;

/** @type {(text: string, codes: (number | string)[]) => string} */
const paint = (text, [on, off]) => escapeCode(on) + text + escapeCode(off);

module.exports = { colors, escapeCode, paint, styles };
