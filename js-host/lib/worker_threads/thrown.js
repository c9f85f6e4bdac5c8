// What a worker has thrown, on its way to the parent. A clone of an error would lack its name and its properties.

const { pack } = require('../internal/clone');

const KINDS = [AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

function canBeCloned(value) {
  try {
    pack(value);
    return true;
  } catch {
    return false;
  }
}

/** The descriptors of an error's properties, those from its own classes included, with getters as their values. */
function propertiesOf(error) {
  const properties = new Map();
  for (let owner = error; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { enumerable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      try {
        if (!properties.has(name)) properties.set(name, { value: error[name], enumerable });
      } catch {
        // A getter that throws has no value to send.
      }
    }
  }
  return properties;
}

/** @type {(thrown: any, outer?: unknown[]) => Record<string, any>} */
function describeThrown(thrown, outer = []) {
  if (typeof thrown === 'symbol') return { symbol: thrown.description };
  if (!(thrown instanceof Error) || thrown instanceof DOMException) {
    return { value: canBeCloned(thrown) ? thrown : require('../util/inspect').inspect(thrown) };
  }
  const chain = [...outer, thrown];
  const properties = [...propertiesOf(thrown)]
    .filter(([, { value }]) => !chain.includes(value) && canBeCloned(value))
    .map(([name, { value, enumerable }]) => [name, describeThrown(value, chain), enumerable]);
  return { kind: KINDS.findIndex((Kind) => thrown instanceof Kind), properties };
}

/** @type {(description: Record<string, any>) => unknown} */
function rebuildThrown({ value, symbol, kind, properties }) {
  if (!properties) return symbol === undefined ? value : Symbol.for(symbol);
  const error = Object.setPrototypeOf(new Error(), (KINDS[kind] ?? Error).prototype);
  for (const [name, inner, enumerable] of properties) {
    const held = rebuildThrown(inner);
    if (!enumerable && error[name] === held) continue;
    Object.defineProperty(error, name, { value: held, enumerable, writable: true, configurable: true });
  }
  return error;
}

module.exports = { describeThrown, rebuildThrown };
