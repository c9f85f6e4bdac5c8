// An emitter whose listeners see the stores of the time when it was made.

const { AsyncResource } = require('../async_hooks');
const EventEmitter = require('../events');

class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  /** @param {any} [options] */
  constructor(options) {
    super(typeof options === 'string' ? undefined : options);
    this.#resource = Object.assign(new AsyncResource(options?.name ?? new.target.name), { eventEmitter: this });
  }

  /** @type {(name: string | symbol, ...args: unknown[]) => boolean} */
  emit(name, ...args) {
    return this.#resource.runInAsyncScope(super.emit, this, name, ...args);
  }

  /** @type {() => void} */
  emitDestroy() {
    this.#resource.emitDestroy();
  }

  /** @type {object} */
  get asyncResource() {
    return this.#resource;
  }

  /** @type {number} */
  get asyncId() {
    return this.#resource.asyncId();
  }
}

module.exports = EventEmitterAsyncResource;
