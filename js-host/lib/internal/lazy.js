// Properties whose values are made on first use.

/**
 * @param {object} target
 * @param {Record<string, () => unknown>} makers
 * @param {boolean} [enumerable]
 * @returns {void}
 */
function defineLazily(target, makers, enumerable = true) {
  for (const [name, make] of Object.entries(makers)) {
    const set = (value) =>
      Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable });
    Object.defineProperty(target, name, { get: () => set(make())[name], set, configurable: true, enumerable });
  }
}

module.exports = { defineLazily };
