// The objects that a script has marked to stay in their thread.

const [uncloneable, untransferable] = [new WeakSet(), new WeakSet()];

/** @type {(marked: WeakSet<object>) => (value: any) => void} */
const marker = (marked) => (value) => {
  if (Object(value) === value) marked.add(value);
};

module.exports = {
  /** @type {(value: any) => boolean} */
  isMarkedAsUncloneable: (value) => uncloneable.has(value),
  /** @type {(value: any) => boolean} */
  isMarkedAsUntransferable: (value) => untransferable.has(value),
  markAsUncloneable: marker(uncloneable),
  markAsUntransferable: marker(untransferable),
};
