// For each kind of object, the outline of what `inspect` shows: what stands before the braces and what goes in them.

const { isError, namedKeys, ownKeys, unbox } = require('../reflection');
const contents = require('./contents');
const { printPrimitive } = require('./primitives');

/**
 * @typedef {object} Outline
 * @property {(string | symbol)[]} keys The properties to show.
 * @property {string} [label] A name before the braces.
 * @property {string} [summary] Text that stands for the object alone if there are no properties, as a date's does.
 * @property {string} [style] The style of a summary that stands alone.
 * @property {boolean} [isList] Whether it has square brackets and may be set in columns.
 * @property {(level: number) => string[]} [entries] The contents, which come before the properties. Absent if empty.
 *
 * @typedef {object} Subject
 * @property {any} value
 * @property {InstanceType<typeof import('./identity').Identity>} identity
 * @property {InstanceType<typeof import('./printer').Printer>} printer
 *
 * @typedef {(subject: Subject) => Outline} Outliner
 */

/** @type {(...parts: (string | false)[]) => string} */
const words = (...parts) => parts.filter(Boolean).join(' ');

/** @param {Subject} subject */
const keysOf = ({ value, printer }) => ownKeys(value, printer.options.showHidden);

/** @param {Subject} subject */
const namedKeysOf = ({ value, printer }) => namedKeys(value, printer.options.showHidden);

/** @type {(subject: Subject, list: Function) => (level: number) => string[]} */
const entriesOf =
  ({ value, printer }, list) =>
  (level) =>
    list(printer, value, level);

/** @type {Outliner} */
function plainObject(subject) {
  const { identity } = subject;
  const isOrdinary = identity.name === 'Object' && identity.tag === '';
  return { label: isOrdinary ? '' : identity.label(), keys: keysOf(subject) };
}

/** @type {Outliner} */
function array(subject) {
  const { length } = subject.value;
  const entries = length > 0 ? entriesOf(subject, contents.arrayEntries) : undefined;
  return { label: subject.identity.unusualLabel(length), isList: true, keys: namedKeysOf(subject), entries };
}

/** @type {Outliner} */
function typedArray(subject) {
  const length = contents.typedLength(subject.value);
  const hasEntries = length > 0 || subject.printer.options.showHidden;
  const entries = hasEntries ? entriesOf(subject, contents.typedArrayEntries) : undefined;
  return { label: subject.identity.label(length), isList: true, keys: namedKeysOf(subject), entries };
}

/** @type {(prototype: object, list: Function) => Outliner} */
const collection = (prototype, list) => (subject) => {
  const size = Reflect.get(prototype, 'size', subject.value);
  const entries = size > 0 ? entriesOf(subject, list) : undefined;
  return { label: subject.identity.label(size), keys: keysOf(subject), entries };
};

/** @type {(list: Function, getters?: string[]) => Outliner} */
const container =
  (list, getters = []) =>
  (subject) => ({
    label: subject.identity.label(),
    keys: keysOf(subject),
    entries: entriesOf(subject, (printer, value, level) => [
      ...list(printer, value, level),
      ...contents.getterEntries(printer, value, level, getters),
    ]),
  });

/** @type {Outliner} */
function iterator(subject) {
  const { value, identity, printer } = subject;
  const items = contents.lookAhead(value);
  return {
    label: `[${contents.arePairs(items) ? identity.kind.replace('Iterator', 'Entries') : identity.kind}]`,
    keys: keysOf(subject).filter((key) => key !== 'next'),
    entries: (level) => contents.listEntries(printer, items, level),
  };
}

/** @param {Subject} subject */
function classSummary({ value, identity: { name, tagSuffix } }) {
  const title = (Object.hasOwn(value, 'name') && value.name) || '(anonymous)';
  const parent = name === null ? '[null prototype]' : Object.getPrototypeOf(value).name;
  const maker = name === null || name === 'Function' ? '' : ` [${name}]`;
  return `[class ${title}${maker}${tagSuffix}${parent ? ` extends ${parent}` : ''}]`;
}

/** @param {Subject} subject */
function functionSummary({ value, identity: { kind, name, tagSuffix } }) {
  const title = value.name === '' ? ' (anonymous)' : `: ${String(value.name)}`;
  const head = `[${kind}${name === null ? ' (null prototype)' : ''}${title}]`;
  return words(head, name !== kind && name) + tagSuffix;
}

/** @type {Outliner} */
function callable(subject) {
  const isClass = /^class\b(?!\s*\()[^]*\}$/.test(Function.prototype.toString.call(subject.value));
  return { summary: (isClass ? classSummary : functionSummary)(subject), style: 'special', keys: keysOf(subject) };
}

/** @type {Outliner} */
function boxed(subject) {
  const {
    value,
    identity: { kind, name, tagSuffix },
    printer,
  } = subject;
  const shown = printPrimitive(unbox(value), { ...printer.options, stylize: String }, printer.indent);
  const maker = name === kind ? '' : ` (${name ?? 'null prototype'})`;
  const keys = kind === 'String' ? namedKeysOf(subject) : keysOf(subject);
  return { summary: `[${kind}${maker}: ${shown}]${tagSuffix}`, style: kind.toLowerCase(), keys };
}

/** @type {Outliner} */
function date(subject) {
  const time = new Date(Date.prototype.getTime.call(subject.value));
  const summary = words(subject.identity.unusualLabel(), time.toJSON() ?? 'Invalid Date');
  return { summary, style: 'date', keys: keysOf(subject) };
}

/** @type {Outliner} */
function regExp(subject) {
  const { value, identity } = subject;
  const text = RegExp.prototype.toString.call(identity.name === null ? new RegExp(value) : value);
  return { summary: words(identity.unusualLabel(), text), style: 'regexp', keys: keysOf(subject) };
}

const buffer = container(contents.bufferEntries, ['byteLength']);
const weakCollection = container((printer) => [printer.options.stylize('<items unknown>', 'special')]);

/** @type {Record<string, Outliner>} */
const OUTLINERS = {
  Arguments: (subject) => ({ label: '[Arguments]', keys: keysOf(subject) }),
  Array: array,
  ArrayBuffer: buffer,
  BigInt: boxed,
  Boolean: boxed,
  DataView: container(() => [], ['byteLength', 'byteOffset', 'buffer']),
  Date: date,
  Map: collection(Map.prototype, contents.mapEntries),
  'Map Iterator': iterator,
  Module: container(() => []),
  Number: boxed,
  Promise: container(contents.promiseEntries),
  RegExp: regExp,
  Set: collection(Set.prototype, contents.setEntries),
  'Set Iterator': iterator,
  SharedArrayBuffer: buffer,
  String: boxed,
  Symbol: boxed,
  WeakMap: weakCollection,
  WeakSet: weakCollection,
};

/** @type {Outliner} */
function outline(subject) {
  const { value, identity } = subject;
  if (typeof value === 'function') return callable(subject);
  if (Object.hasOwn(OUTLINERS, identity.kind)) return OUTLINERS[identity.kind](subject);
  if (ArrayBuffer.isView(value)) return typedArray(subject);
  return isError(value) ? require('./error').outlineError(subject, keysOf(subject)) : plainObject(subject);
}

module.exports = { outline };
