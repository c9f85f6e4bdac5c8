// `util.parseArgs`: splits a command line into tokens, checks them, and collects their values.

const check = require('../internal/check');
const { coded, invalidArgType, invalidArgValue } = require('../internal/errors');

/**
 * @typedef {{ type: 'string' | 'boolean', short?: string, multiple?: boolean, default?: any }} Option
 * @typedef {Map<string, Option>} Options
 *
 * @typedef {object} Token
 * @property {string} kind
 * @property {number} index
 * @property {string} [name]
 * @property {string} [rawName]
 * @property {string} [value]
 * @property {boolean} [inlineValue]
 */

const looksLikeOption = (arg) => arg.length > 1 && arg.startsWith('-');
const refusal = (code, message) => coded(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @type {(option: any, path: string) => void} */
function checkOption(option, path) {
  const { type, short, multiple, default: preset } = check.object(option, path);
  if (type !== 'string' && type !== 'boolean') throw invalidArgType(`${path}.type`, "('string|boolean')", type);
  if (short !== undefined && check.string(short, `${path}.short`).length !== 1) {
    throw invalidArgValue(`${path}.short`, short, 'must be a single character');
  }
  if (multiple !== undefined) check.boolean(multiple, `${path}.multiple`);
  if (preset === undefined) return;
  if (!multiple) check[type](preset, `${path}.default`);
  else check.array(preset, `${path}.default`).forEach((item, index) => check[type](item, `${path}.default[${index}]`));
}

/**
 * The options in one argument, such as `--name=value` or `-abc`.
 * @type {(arg: string, options: Options) => { name: string, rawName: string, value?: string }[]}
 */
function splitOptions(arg, options) {
  if (arg.startsWith('--')) {
    const [, name, value] = /^--(.[^=]*)(?:=(.*))?$/s.exec(arg);
    return [{ name, rawName: `--${name}`, value }];
  }
  const [, letter] = arg;
  const rest = arg.slice(2);
  const name = [...options.keys()].find((long) => options.get(long).short === letter) ?? letter;
  const first = { name, rawName: `-${letter}` };
  if (rest === '') return [first];
  if (options.get(name)?.type === 'string') return [{ ...first, value: rest }];
  return [first, ...splitOptions(`-${rest}`, options)];
}

/** @type {(args: string[], options: Options) => Token[]} */
function tokenize(args, options) {
  const tokens = [];
  let isTerminated = false;
  for (let next = 0; next < args.length;) {
    const index = next++;
    const arg = args[index];
    if (isTerminated || !looksLikeOption(arg)) {
      tokens.push({ kind: 'positional', index, value: arg });
    } else if (arg === '--') {
      isTerminated = true;
      tokens.push({ kind: 'option-terminator', index });
    } else {
      for (const { name, rawName, value: inline } of splitOptions(arg, options)) {
        const value = inline ?? (options.get(name)?.type === 'string' ? args[next++] : undefined);
        const inlineValue = value === undefined ? undefined : inline !== undefined;
        tokens.push({ kind: 'option', name, rawName, index, value, inlineValue });
      }
    }
  }
  return tokens;
}

/** @type {(rawName: string, allowPositionals: boolean) => Error} */
function unknownOption(rawName, allowPositionals) {
  const hint =
    ". To specify a positional argument starting with a '-', place it at the end of the command after '--', " +
    `as in '-- ${JSON.stringify(rawName)}`;
  return refusal('UNKNOWN_OPTION', `Unknown option '${rawName}'${allowPositionals ? hint : ''}`);
}

/** @type {(token: Token, name: string, option: Option) => void} */
function checkValue({ rawName, value, inlineValue }, name, { type, short }) {
  const refuse = (problem) => refusal('INVALID_OPTION_VALUE', `Option ${problem}`);
  const spellings = `${short ? `-${short}, ` : ''}--${name}`;
  if (type === 'string' && value === undefined) throw refuse(`'${spellings} <value>' argument missing`);
  if (type === 'boolean' && value !== undefined) throw refuse(`'${spellings}' does not take an argument`);
  if (inlineValue !== false || !looksLikeOption(value)) return;
  const shortForm = rawName.startsWith('--') ? '' : ` or '${rawName}-XYZ'`;
  throw refuse(
    `'${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
      `To specify an option argument starting with a dash use '--${name}=-XYZ'${shortForm}.`,
  );
}

/** @type {(token: Token, options: Options, settings: Record<string, boolean>) => void} */
function checkToken(token, options, { allowNegative, allowPositionals }) {
  const isNegated = allowNegative && !options.has(token.name) && token.name.startsWith('no-');
  const name = isNegated ? token.name.slice('no-'.length) : token.name;
  const option = options.get(name);
  if (!option || (isNegated && option.type !== 'boolean')) throw unknownOption(token.rawName, allowPositionals);
  checkValue(token, name, option);
}

/** @type {(values: Record<string, any>, token: Token, options: Options, allowNegative: boolean) => void} */
function store(values, token, options, allowNegative) {
  const isNegated = allowNegative && token.value === undefined && token.name.startsWith('no-');
  if (isNegated) token.name = token.name.slice('no-'.length);
  if (token.name === '__proto__') return;
  const value = token.value ?? !isNegated;
  if (options.get(token.name)?.multiple) (values[token.name] ??= []).push(value);
  else values[token.name] = value;
}

/** @type {(config?: any) => { values: Record<string, any>, positionals: string[], tokens?: Token[] }} */
function parseArgs(config = {}) {
  const args = check.array(config.args ?? process.argv.slice(2), 'args');
  const flag = (name, preset) => check.boolean(config[name] ?? preset, name);
  const strict = flag('strict', true);
  const allowPositionals = flag('allowPositionals', !strict);
  const wantsTokens = flag('tokens', false);
  const allowNegative = flag('allowNegative', false);
  const options = new Map(Object.entries(check.object(config.options ?? {}, 'options')));
  options.forEach((option, name) => checkOption(option, `options.${name}`));

  const tokens = tokenize(args, options);
  const values = Object.create(null);
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === 'option') {
      if (strict) checkToken(token, options, { allowNegative, allowPositionals });
      store(values, token, options, allowNegative);
    } else if (token.kind === 'positional') {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      if (!allowPositionals) throw refusal('UNEXPECTED_POSITIONAL', message);
      positionals.push(token.value);
    }
  }
  for (const [name, option] of options) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return wantsTokens ? { values, positionals, tokens } : { values, positionals };
}

module.exports = { parseArgs };
