// What the classes of the web's event interfaces have in common.

const inspectCustom = Symbol.for('nodejs.util.inspect.custom');

/**
 * Gives a class its string tag, enumerable members and, with `fields`, a form for `inspect` that shows those.
 * @param {Function} Interface
 * @param {string[]} [fields]
 */
function describeInterface(Interface, fields) {
  const { prototype } = Interface;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: Interface.name, configurable: true });
  if (!fields) return;
  function show(depth, options, inspect) {
    if (depth < 0) return this.constructor.name;
    const shown = Object.fromEntries(fields.map((field) => [field, this[field]]));
    return `${this.constructor.name} ${inspect(shown, { ...options, depth })}`;
  }
  Object.defineProperty(prototype, inspectCustom, { value: show, writable: true, configurable: true });
}

module.exports = { describeInterface };
