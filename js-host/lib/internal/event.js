// Event and CustomEvent.

const check = require('./check');
const { missingArgs } = require('./errors');
const { describeInterface } = require('./web_interface');

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

/**
 * The part of an event that a dispatch changes, or undefined for anything but an event.
 * @type {(value: any) => Record<string, any> | undefined}
 */
let dispatchStateOf;

class Event {
  #type;
  #bubbles;
  #cancelable;
  #composed;
  #isCanceled = false;
  #cancelBubble = false;
  #timeStamp = performance.now();
  #dispatch = { target: null, isActive: false, isStopped: false, isPassive: false, isTrusted: false };

  static {
    dispatchStateOf = (value) => (Object(value) === value && #dispatch in value ? value.#dispatch : undefined);
  }

  /**
   * @param {string} type
   * @param {{ bubbles?: boolean, cancelable?: boolean, composed?: boolean }} [options]
   */
  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missingArgs('type');
    const { bubbles, cancelable, composed } = check.object(options ?? {}, 'options');
    this.#initialize(type, bubbles, cancelable);
    this.#composed = Boolean(composed);
  }

  #initialize(type, bubbles, cancelable) {
    this.#type = `${type}`;
    this.#bubbles = Boolean(bubbles);
    this.#cancelable = Boolean(cancelable);
  }

  /** @type {(type: string, bubbles?: boolean, cancelable?: boolean) => void} */
  initEvent(type, bubbles = false, cancelable = false) {
    if (arguments.length === 0) throw missingArgs('type');
    if (!this.#dispatch.isActive) this.#initialize(type, bubbles, cancelable);
  }

  /** @type {() => void} */
  stopImmediatePropagation() {
    this.#cancelBubble = true;
    this.#dispatch.isStopped = true;
  }

  /** @type {() => void} */
  stopPropagation() {
    this.#cancelBubble = true;
  }

  /** @type {() => void} */
  preventDefault() {
    if (this.#cancelable && !this.#dispatch.isPassive) this.#isCanceled = true;
  }

  /** @type {() => object[]} */
  composedPath() {
    return this.#dispatch.isActive ? [this.#dispatch.target] : [];
  }

  get target() {
    return this.#dispatch.target;
  }
  get currentTarget() {
    return this.#dispatch.isActive ? this.#dispatch.target : null;
  }
  get srcElement() {
    return this.#dispatch.target;
  }
  get type() {
    return this.#type;
  }
  get cancelable() {
    return this.#cancelable;
  }
  get defaultPrevented() {
    return this.#isCanceled;
  }
  get timeStamp() {
    return this.#timeStamp;
  }
  get returnValue() {
    return !this.#isCanceled;
  }
  get bubbles() {
    return this.#bubbles;
  }
  get composed() {
    return this.#composed;
  }
  get eventPhase() {
    return this.#dispatch.isActive ? PHASES.AT_TARGET : PHASES.NONE;
  }
  get isTrusted() {
    return this.#dispatch.isTrusted;
  }
  get cancelBubble() {
    return this.#cancelBubble;
  }
  set cancelBubble(cancels) {
    this.#cancelBubble ||= Boolean(cancels);
  }
}

class CustomEvent extends Event {
  #detail;

  /** @param {[type: string, options?: Record<string, any>]} args */
  constructor(...args) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

describeInterface(Event, ['type', 'defaultPrevented', 'cancelable', 'timeStamp']);
describeInterface(CustomEvent);
for (const [name, value] of Object.entries(PHASES)) Object.defineProperty(Event, name, { value, enumerable: true });

module.exports = { CustomEvent, Event, dispatchStateOf };
