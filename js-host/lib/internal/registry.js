// Loads the built-in modules, each on first use.

const native = require('../native');

/** @type {Map<string, { exports: any }>} */
const loaded = new Map().set('native', { exports: native }).set('internal/registry', module);

/** @type {(from: string, path: string) => string} */
function resolve(from, path) {
  const segments = from.split('/').slice(0, -1);
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

/**
 * The exports of a file in `lib`.
 * @param {string} id Its path there, without `.js`.
 * @returns {any}
 */
function builtin(id) {
  if (loaded.has(id)) return loaded.get(id).exports;
  const entry = { exports: {} };
  loaded.set(id, entry);
  try {
    native.loadBuiltin(id)(entry, (path) => builtin(resolve(id, path)));
  } catch (error) {
    // The stack may have run out, and a later use have more room.
    loaded.delete(id);
    throw error;
  }
  return entry.exports;
}

module.exports = { builtin };
