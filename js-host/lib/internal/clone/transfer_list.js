// The buffers and host objects that a message takes with it.

const native = require('../../native');
const { isMarkedAsUntransferable } = require('./marks');
const { dataCloneError } = require('./refusals');

/** The key of the method that makes an object a host object. It returns `{ check(), detach() }`. */
const transferable = Symbol('transferable');

/** @type {(value: any) => boolean} */
const isHostObject = (value) => native.classOf(value) === 'Object' && typeof value[transferable] === 'function';

class TransferList {
  /**
   * The record that stands for each listed object. That of a buffer gets its memory on `detach`.
   * @type {Map<object, any[]>}
   */
  records = new Map();
  #buffers = [];
  #hosts = [];

  /** @param {any[]} list */
  constructor(list) {
    for (const item of list) {
      if (this.records.has(item)) throw dataCloneError(`Transfer list contains duplicate ${item.constructor.name}`);
      this.records.set(item, this.#add(item));
    }
    this.#check();
  }

  /**
   * Detaches everything, or throws and detaches nothing.
   * @returns {any[]} What each host object gave.
   */
  detach() {
    // Getters have run since the first check.
    this.#check();
    for (const buffer of this.#buffers) this.records.get(buffer).push(ArrayBuffer.prototype.transfer.call(buffer));
    return this.#hosts.map((host) => host.detach());
  }

  #add(item) {
    if (isMarkedAsUntransferable(item)) throw dataCloneError('Cannot transfer object of unsupported type.');
    if (native.classOf(item) === 'ArrayBuffer') {
      this.#buffers.push(item);
      return ['Memory'];
    }
    if (!isHostObject(item)) throw dataCloneError('Found invalid value in transferList.');
    this.#hosts.push(item[transferable]());
    return ['Host', this.#hosts.length - 1];
  }

  #check() {
    const isSpent = this.#buffers.some((buffer) => buffer.detached);
    if (isSpent) throw dataCloneError('Cannot transfer object of unsupported type.');
    for (const host of this.#hosts) host.check();
  }
}

module.exports = { TransferList, isHostObject, transferable };
