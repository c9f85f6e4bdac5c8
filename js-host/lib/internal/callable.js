// Classes that also work as Node's constructor functions do: as `Class()`, and as `Class.call(this)` in a subclass.

/** The object that the constructor in progress is to set up in place of a new one. */
let adopted;

/**
 * What a class for `callable` has to extend. Its private fields land on whichever object this constructor returns.
 * @type {(Parent: Function) => any}
 */
function adopting(Parent) {
  function Base(...args) {
    const object = adopted instanceof new.target ? adopted : this;
    adopted = undefined;
    Parent.apply(object, args);
    return object;
  }
  Base.prototype = Parent.prototype;
  return Object.setPrototypeOf(Base, Parent);
}

/** @type {(Class: any) => any} */
function callable(Class) {
  function Callable(...args) {
    if (new.target) return Reflect.construct(Class, args, new.target);
    adopted = this;
    try {
      return new Class(...args);
    } finally {
      adopted = undefined;
    }
  }
  Callable.prototype = Class.prototype;
  Class.prototype.constructor = Callable;
  return Object.setPrototypeOf(Object.defineProperty(Callable, 'name', { value: Class.name }), Class);
}

module.exports = { adopting, callable };
