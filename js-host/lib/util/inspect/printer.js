// One run of `inspect`: walks a value, keeping track of depth, indentation and cycles.

const { classOf, proxyParts } = require('../../native');
const { colors, paint } = require('../colors');
const { isLanguagePrototype, isObject, lineage, ownConstructor, unwrapProxy } = require('../reflection');
const { Identity } = require('./identity');
const { layOut } = require('./layout');
const { outline } = require('./outline');
const { printKey, printPrimitive } = require('./primitives');

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');
const MOST_ENTRIES_WITHOUT_COLUMNS = 6;
const PROTOTYPES_SEARCHED = 3;

class Printer {
  #inspect;
  /** The objects that are being printed, outermost first. */
  #ancestors = new Set();
  /** The number given to each object that turned out to contain itself. */
  #references = new Map();
  /** The level of the object that was opened last. */
  #latestLevel = 0;
  indent = 0;

  /**
   * @param {any} options
   * @param {Function} inspect To hand to custom inspection functions.
   */
  constructor(options, inspect) {
    this.options = options;
    this.#inspect = inspect;
  }

  /**
   * @param {any} value
   * @param {number} level How many objects it is inside.
   * @returns {string}
   */
  print(value, level) {
    if (!isObject(value) && typeof value !== 'function') return printPrimitive(value, this.options, this.indent);
    const target = unwrapProxy(value);
    if (target === null) return this.#special('<Revoked Proxy>');
    if (target !== value && this.options.showProxy) return this.#printProxy(value, level);
    const custom = this.options.customInspect ? this.#printCustom(value, target, level) : undefined;
    if (custom !== undefined) return custom;
    if (!this.#ancestors.has(target)) return this.#printObject(target, level);
    if (!this.#references.has(target)) this.#references.set(target, this.#references.size + 1);
    return this.#special(`[Circular *${this.#references.get(target)}]`);
  }

  /** @type {(value: unknown, level: number, step?: number) => string} */
  printNested(value, level, step = 2) {
    this.indent += step;
    try {
      return this.print(value, level);
    } finally {
      this.indent -= step;
    }
  }

  /**
   * The value of a property or of an array's element.
   * @type {(owner: object, descriptor: PropertyDescriptor, level: number, step?: number) => string}
   */
  printSlot(owner, { value, get, set }, level, step) {
    if (!get) return set ? this.#special('[Setter]') : this.printNested(value, level, step);
    const title = set ? 'Getter/Setter' : 'Getter';
    const { getters } = this.options;
    if (getters !== true && getters !== (set ? 'set' : 'get')) return this.#special(`[${title}]`);
    const withTitle = (text) => `${this.#special(`[${title}:`)} ${text}${this.#special(']')}`;
    try {
      const result = get.call(owner);
      const shown = this.printNested(result, level);
      return isObject(result) ? `${this.#special(`[${title}]`)} ${shown}` : withTitle(shown);
    } catch (error) {
      return withTitle(`<Inspection threw (${this.printNested(error, level)})>`);
    }
  }

  /** @type {(text: string) => string} */
  indentLines(text) {
    return text.replaceAll('\n', `\n${' '.repeat(this.indent)}`);
  }

  #special(text) {
    return this.options.stylize(text, 'special');
  }

  #dimmed(text) {
    return this.options.colors ? paint(text, colors.dim) : text;
  }

  #isTooDeep(level) {
    return this.options.depth !== null && level > this.options.depth;
  }

  #printCustom(value, target, level) {
    const hook = target[CUSTOM];
    if (typeof hook !== 'function' || hook === this.#inspect || ownConstructor(target)?.prototype === target) {
      return undefined;
    }
    const { depth } = this.options;
    const result = hook.call(value, depth === null ? null : depth - level, { ...this.options }, this.#inspect);
    if (result === value) return undefined;
    return typeof result === 'string' ? this.indentLines(result) : this.print(result, level);
  }

  #printProxy(proxy, level) {
    if (this.#isTooDeep(level)) return this.#special('Proxy [Array]');
    const entries = proxyParts(proxy).map((part) => this.printNested(part, level + 1));
    const block = { summary: '', open: 'Proxy [', close: ']', entries };
    return layOut(block, this.options, this.indent, this.#isShallow(level + 1));
  }

  #identify(value, level) {
    const describePrototype = (prototype) => {
      if (this.#isTooDeep(level)) return 'Complex prototype';
      const { name } = this.#identify(prototype, level + 1);
      return name ?? this.#inspect(prototype, { ...this.options, customInspect: false, depth: -1 });
    };
    return new Identity(value, classOf(value), this.options.showHidden, describePrototype);
  }

  #printObject(value, level) {
    const identity = this.#identify(value, level);
    const { keys, label, summary = '', style, isList, entries } = outline({ value, identity, printer: this });
    const inherited = this.options.showHidden && !this.#isTooDeep(level) ? inheritedFields(value) : [];
    const open = (label ? `${label} ` : '') + (isList ? '[' : '{');
    const close = isList ? ']' : '}';
    if (!entries && keys.length + inherited.length === 0) {
      return style ? this.options.stylize(summary, style) : summary || open + close;
    }
    if (this.#isTooDeep(level)) {
      if (identity.kind === 'RegExp') return this.options.stylize(summary, style);
      return this.#special(identity.name === null ? identity.label() : `[${identity.label()}]`);
    }

    this.#ancestors.add(value);
    this.#latestLevel = level;
    const contents = entries?.(level + 1) ?? [];
    const printProperty = (key, descriptor) => this.#printProperty(value, key, descriptor, level + 1, isList);
    const properties = [
      ...keys.map((key) => printProperty(key, Object.getOwnPropertyDescriptor(value, key) ?? {})),
      ...inherited.map(([key, descriptor]) => this.#dimmed(printProperty(key, descriptor))),
    ];
    this.#ancestors.delete(value);

    const all = isList ? [...contents, ...this.#sorted(properties)] : this.#sorted([...contents, ...properties]);
    return this.#join(value, { summary, open, close, entries: all }, level, isList);
  }

  #printProperty(owner, key, descriptor, level, isInList) {
    const name = printKey(key, this.options);
    const hangs = this.options.compact === true && !isInList && 'value' in descriptor;
    const text = this.printSlot(owner, descriptor, level, hangs ? 3 : 2);
    const isBelowKey = hangs && require('../terminal_text').displayWidth(text) > this.options.breakLength;
    return `${descriptor.enumerable ? name : `[${name}]`}:${isBelowKey ? this.indentLines('\n   ') : ' '}${text}`;
  }

  #sorted(entries) {
    const { sorted } = this.options;
    return sorted ? entries.sort(sorted === true ? undefined : sorted) : entries;
  }

  /** Whether few enough levels were opened below this one for it to go on one line. */
  #isShallow(level) {
    return this.options.compact >= 1 && this.#latestLevel - level < this.options.compact;
  }

  #join(value, block, level, isList) {
    const { options, indent } = this;
    const reference = this.#references.has(value) ? this.#special(`<ref *${this.#references.get(value)}>`) : '';
    if (reference && options.compact === true) block.open = `${reference} ${block.open}`;
    else if (reference) block.summary = block.summary ? `${reference} ${block.summary}` : reference;

    const isLongList = isList && block.entries.length > MOST_ENTRIES_WITHOUT_COLUMNS;
    const wantsColumns = isLongList && options.compact !== true && options.compact >= 1;
    const rows = wantsColumns && require('./columns').inColumns(block.entries, value, options, indent);
    return layOut(rows ? { ...block, entries: rows } : block, options, indent, !rows && this.#isShallow(level));
  }
}

/**
 * What the nearest prototypes of a script's own classes hold, other than methods.
 * @type {(object: object) => [string | symbol, PropertyDescriptor][]}
 */
function inheritedFields(object) {
  const fields = new Map();
  for (const prototype of lineage(object).slice(1, PROTOTYPES_SEARCHED + 1)) {
    if (isLanguagePrototype(prototype) || ArrayBuffer.isView(object)) break;
    for (const key of Reflect.ownKeys(prototype)) {
      const isShadowed = key === 'constructor' || Object.hasOwn(object, key) || fields.has(key);
      if (!isShadowed) fields.set(key, Object.getOwnPropertyDescriptor(prototype, key));
    }
  }
  return [...fields].filter(([, descriptor]) => typeof descriptor.value !== 'function');
}

module.exports = { CUSTOM, Printer };
