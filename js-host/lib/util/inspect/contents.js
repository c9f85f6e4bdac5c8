// The entries that `inspect` shows for what arrays, collections, buffers and promises hold.

const { classOf, decode, promiseState } = require('../../native');
const { isIndex } = require('../reflection');
const { counted } = require('./primitives');

/** @typedef {InstanceType<typeof import('./printer').Printer>} Printer */

const lengthGetter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), 'length').get;

/** @type {WeakMap<object, unknown[]>} */
const unreadItems = new WeakMap();

/** @type {(array: object) => number} */
const typedLength = (array) => lengthGetter.call(array);

/** @type {(entries: string[], remaining: number) => string[]} */
const withRemainder = (entries, remaining) =>
  remaining > 0 ? [...entries, `... ${counted(remaining, 'more item')}`] : entries;

/** @type {(printer: Printer, items: Iterable<any>, size: number, print: (item: any) => string) => string[]} */
function firstItems(printer, items, size, print) {
  const entries = [];
  for (const item of items) {
    if (entries.length >= printer.options.maxArrayLength) break;
    entries.push(print(item));
  }
  return withRemainder(entries, size - entries.length);
}

/** @type {(printer: Printer, array: unknown[], level: number) => string[]} */
function arrayEntries(printer, array, level) {
  const entries = [];
  let filled;
  let index = 0;
  while (index < array.length && entries.length < printer.options.maxArrayLength) {
    if (Object.hasOwn(array, index)) {
      entries.push(printer.printSlot(array, Object.getOwnPropertyDescriptor(array, index++), level));
      continue;
    }
    filled ??= Object.keys(array).filter(isIndex).map(Number);
    const end = filled.find((position) => position > index) ?? array.length;
    entries.push(printer.options.stylize(`<${counted(end - index, 'empty item')}>`, 'undefined'));
    index = end;
  }
  return withRemainder(entries, array.length - index);
}

/** @type {(printer: Printer, object: object, level: number, getters: string[]) => string[]} */
const getterEntries = (printer, object, level, getters) =>
  getters.map((key) => `${printer.options.stylize(`[${key}]`, 'string')}: ${printer.printNested(object[key], level)}`);

/** @type {(printer: Printer, array: any, level: number) => string[]} */
function typedArrayEntries(printer, array, level) {
  const items = Uint8Array.prototype.values.call(array);
  const entries = firstItems(printer, items, typedLength(array), (item) => printer.print(item, level));
  if (!printer.options.showHidden) return entries;
  const sizes = getterEntries(printer, array, level, ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset']);
  const buffer = `${classOf(array.buffer)} { [byteLength]: ${printer.print(array.buffer.byteLength, level)} }`;
  return [...entries, ...sizes, `${printer.options.stylize('[buffer]', 'string')}: ${buffer}`];
}

/** @type {(printer: Printer, set: Set<unknown>, level: number) => string[]} */
function setEntries(printer, set, level) {
  const print = (item) => printer.printNested(item, level);
  return firstItems(printer, Set.prototype.values.call(set), Reflect.get(Set.prototype, 'size', set), print);
}

/** @type {(printer: Printer, map: Map<unknown, unknown>, level: number) => string[]} */
function mapEntries(printer, map, level) {
  const print = (pair) => pair.map((side) => printer.printNested(side, level)).join(' => ');
  return firstItems(printer, Map.prototype.entries.call(map), Reflect.get(Map.prototype, 'size', map), print);
}

/**
 * What a Map or Set iterator has yet to yield. The engine cannot look ahead, so the iterator is read to its end and
 * given a `next` that replays the items. It then no longer sees changes to its collection.
 * @type {(iterator: any) => unknown[]}
 */
function lookAhead(iterator) {
  if (!unreadItems.has(iterator) && Object.isExtensible(iterator)) {
    // Last first, since `pop` is quick and `shift` is not.
    const items = [...iterator].reverse();
    const next = () => (items.length > 0 ? { value: items.pop(), done: false } : { value: undefined, done: true });
    Object.defineProperty(iterator, 'next', { value: next, writable: true, configurable: true });
    unreadItems.set(iterator, items);
  }
  return unreadItems.get(iterator)?.toReversed() ?? [];
}

/**
 * The engine does not say whether an iterator came from `entries()`, so its items have to.
 * @type {(items: unknown[]) => boolean}
 */
const arePairs = (items) => items.length > 0 && items.every((item) => Array.isArray(item) && item.length === 2);

/** @type {(printer: Printer, items: unknown[], level: number) => string[]} */
const listEntries = (printer, items, level) =>
  firstItems(printer, items, items.length, (item) => printer.printNested(item, level));

/** @type {(printer: Printer, buffer: any) => string[]} */
function bufferEntries({ options: { maxArrayLength, stylize } }, buffer) {
  if (buffer.detached) return [stylize('(detached)', 'special')];
  const bytes = new Uint8Array(buffer);
  const shown = bytes.subarray(0, Math.max(maxArrayLength, 0));
  const hex = decode(shown, 'hex').replace(/..(?!$)/g, '$& ');
  const rest = bytes.length > shown.length ? ` ... ${counted(bytes.length - shown.length, 'more byte')}` : '';
  return [`${stylize('[Uint8Contents]', 'special')}: <${hex}${rest}>`];
}

/** @type {(printer: Printer, promise: Promise<unknown>, level: number) => string[]} */
function promiseEntries(printer, promise, level) {
  const [state, result] = promiseState(promise);
  const marker = printer.options.stylize(`<${state}>`, 'special');
  if (state === 'pending') return [marker];
  const shown = printer.printNested(result, level);
  return [state === 'rejected' ? `${marker} ${shown}` : shown];
}

module.exports = {
  arePairs,
  arrayEntries,
  bufferEntries,
  getterEntries,
  listEntries,
  lookAhead,
  mapEntries,
  promiseEntries,
  setEntries,
  typedArrayEntries,
  typedLength,
};
