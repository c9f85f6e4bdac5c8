// `util.inspect`: its options and its public properties.

const { colors, paint, styles } = require('./colors');
const { noteInspectLoaded } = require('./format');
const { CUSTOM, Printer } = require('./inspect/printer');

const defaults = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});

/** @type {(text: string) => string} */
const withoutColor = (text) => text;

/** @type {(text: string, style: string) => string} */
function withColor(text, style) {
  const codes = inspect.colors[inspect.styles[style]];
  return codes ? paint(text, codes) : text;
}

/**
 * @param {unknown} value
 * @param {any} [options] Or `showHidden`, followed by `depth` and `colors`.
 * @param {...any} positional
 * @returns {string}
 */
function inspect(value, options, ...positional) {
  const settings = { stylize: withoutColor, ...defaults };
  const [depth = settings.depth, isColored = settings.colors] = positional;
  Object.assign(settings, { depth, colors: isColored });
  if (typeof options === 'boolean') settings.showHidden = options;
  else if (typeof options === 'object') Object.assign(settings, options);
  if (settings.colors) Object.assign(settings, { stylize: withColor });
  settings.maxArrayLength ??= Infinity;
  settings.maxStringLength ??= Infinity;
  return new Printer(settings, inspect).print(value, 0);
}

inspect.custom = CUSTOM;
Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaults,
  set(options) {
    Object.assign(defaults, require('../internal/check').object(options, 'options'));
  },
});
inspect.colors = colors;
inspect.styles = styles;

noteInspectLoaded();

module.exports = { inspect };
