// `util.format`. Most primitives are formatted here, so that a plain `console.log` does not load `inspect`.

const PLACEHOLDER = /%[%Ocdfijos]/g;

let isInspectLoaded = false;

/** @type {(value: unknown, options?: object) => string} */
const inspect = (value, options) => require('./inspect').inspect(value, options);

/** `inspect` announces itself, because from then on its `defaultOptions` may change how primitives look. */
function noteInspectLoaded() {
  isInspectLoaded = true;
}

/** @type {(value: any, options?: any) => string} */
function show(value, options) {
  const type = typeof value;
  const isSimple = type === 'number' || type === 'boolean' || value === undefined || value === null;
  if (!isSimple || isInspectLoaded || options?.colors || options?.numericSeparator) return inspect(value, options);
  return Object.is(value, -0) ? '-0' : String(value);
}

/** @type {(value: number | bigint, options?: any) => string} */
function showNumber(value, options) {
  return show(value, { ...options, colors: false });
}

/** @type {(value: any, options?: object) => string} */
function asString(value, options) {
  if (typeof value === 'number' || typeof value === 'bigint') return showNumber(value, options);
  if (typeof value !== 'object' || value === null || require('./reflection').hasCustomString(value)) {
    return String(value);
  }
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

/** @param {unknown} value */
function asJson(value) {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && /circular/.test(error.message)) return '[Circular]';
    throw error;
  }
}

/** @type {(value: unknown, convert: (value: any) => number) => number} */
const toNumber = (value, convert) => (typeof value === 'symbol' ? NaN : convert(value));

/** @type {Record<string, (value: any, options?: object) => string>} */
const CONVERSIONS = {
  '%s': asString,
  '%d': (value, options) => showNumber(typeof value === 'bigint' ? value : toNumber(value, Number), options),
  '%i': (value, options) => showNumber(typeof value === 'bigint' ? value : toNumber(value, parseInt), options),
  '%f': (value, options) => showNumber(toNumber(value, parseFloat), options),
  '%j': asJson,
  '%o': (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  '%O': inspect,
  '%c': () => '',
};

/** @type {(options: object | undefined, values: any[]) => string} */
function formatValues(options, values) {
  const [first] = values;
  if (typeof first === 'string' && values.length === 1) return first;
  const words = [];
  let next = 0;
  if (typeof first === 'string' && first.includes('%')) {
    next = 1;
    const fill = (placeholder) => {
      if (placeholder === '%%') return '%';
      return next < values.length ? CONVERSIONS[placeholder](values[next++], options) : placeholder;
    };
    words.push(first.replace(PLACEHOLDER, fill));
  }
  for (const value of values.slice(next)) words.push(typeof value === 'string' ? value : show(value, options));
  return words.join(' ');
}

/** @type {(...values: unknown[]) => string} */
function format(...values) {
  return formatValues(undefined, values);
}

/** @type {(inspectOptions: object, ...values: unknown[]) => string} */
function formatWithOptions(inspectOptions, ...values) {
  if (typeof inspectOptions !== 'object' || inspectOptions === null) {
    throw require('../internal/errors').invalidArgType('inspectOptions', 'of type object', inspectOptions);
  }
  return formatValues(inspectOptions, values);
}

module.exports = { format, formatWithOptions, noteInspectLoaded };
