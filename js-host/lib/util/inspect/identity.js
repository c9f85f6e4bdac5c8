// What `inspect` calls an object: its class, its `Symbol.toStringTag`, and whether it has a prototype at all.

const { isEnumerable, lineage, ownConstructor } = require('../reflection');

/** @type {(object: object, constructor: Function | undefined) => boolean} */
function isMadeBy(object, constructor) {
  try {
    return Boolean(constructor?.name) && object instanceof constructor;
  } catch {
    return false;
  }
}

/** @type {(object: object, describePrototype: (prototype: object) => string, kind: string) => string | null} */
function className(object, describePrototype, kind) {
  const chain = lineage(object);
  const owner = chain.find((link) => isMadeBy(object, ownConstructor(link)));
  if (owner) return String(ownConstructor(owner).name);
  return chain.length === 1 ? null : `${kind} <${describePrototype(chain[1])}>`;
}

class Identity {
  /**
   * @param {object} object
   * @param {string} kind The engine's class.
   * @param {boolean} showHidden
   * @param {(prototype: object) => string} describePrototype For an object that no named class claims.
   */
  constructor(object, kind, showHidden, describePrototype) {
    this.kind = kind;
    /** It is null for an object without a prototype. */
    this.name = className(object, describePrototype, kind);
    const tag = object[Symbol.toStringTag];
    const isListedAsProperty = () => (showHidden ? Object.hasOwn : isEnumerable)(object, Symbol.toStringTag);
    this.tag = typeof tag === 'string' && tag !== this.name && !isListedAsProperty() ? tag : '';
  }

  /**
   * As in "Map(2)", "Point [Shape]" or "[Object: null prototype]".
   * @param {number} [size]
   * @param {string} [kind] What to call it if it has no prototype.
   * @returns {string}
   */
  label(size, kind = this.kind) {
    const count = size === undefined ? '' : `(${size})`;
    const head = this.name === null ? `[${kind}${count}: null prototype]` : this.name + count;
    const isTagRedundant = this.name === null ? this.tag === kind : this.#nameHasTagAsWord();
    return this.tag === '' || isTagRedundant ? head : `${head} [${this.tag}]`;
  }

  /**
   * The label, unless the object is a direct instance of the engine's class.
   * @param {number} [size]
   * @returns {string}
   */
  unusualLabel(size) {
    return this.name === this.kind && this.tag === '' ? '' : this.label(size);
  }

  /** @returns {string} The tag in brackets after a space, if there is one. */
  get tagSuffix() {
    return this.tag && ` [${this.tag}]`;
  }

  #nameHasTagAsWord() {
    const start = this.name.indexOf(this.tag);
    const following = this.name[start + this.tag.length];
    return start !== -1 && (following === undefined || following !== following.toLowerCase());
  }
}

module.exports = { Identity };
