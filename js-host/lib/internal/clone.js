// The structured clone algorithm, in two halves that may run on different threads.
//
// In between, a primitive stands for itself and each object is a record: an array of a tag and the object's contents.
// An object that is reached twice has one record, so sharing and cycles survive wherever those of arrays do.

const { coded, missingArgs } = require('./errors');
const { Packer } = require('./clone/packer');
const { TransferList, transferable } = require('./clone/transfer_list');
const { Unpacker } = require('./clone/unpacker');

const isSelfContained = (value) => Object(value) !== value && typeof value !== 'symbol';

/**
 * Describes a value with nothing but primitives, dense arrays and buffers, then detaches what is to be transferred.
 * If it throws, nothing has been detached.
 * @param {unknown} value
 * @param {unknown[]} [transferList]
 * @returns {{ plain: unknown, hosts: any[] }} `hosts` has what each host object's `detach()` gave, in list order.
 */
function pack(value, transferList = []) {
  if (transferList.length === 0 && isSelfContained(value)) return { plain: value, hosts: [] };
  const transfers = new TransferList(transferList);
  const plain = new Packer(transfers.records).pack(value);
  return { plain, hosts: transfers.detach() };
}

/**
 * Rebuilds a value, which takes over the buffers in `plain`.
 * @param {unknown} plain
 * @param {unknown[]} [hosts] The rebuilt host objects, in the order that `pack` gave.
 * @returns {any}
 */
function unpack(plain, hosts = []) {
  return Array.isArray(plain) ? new Unpacker(hosts).unpack(plain) : plain;
}

const badOptions = (reason) =>
  coded(TypeError, 'ERR_INVALID_ARG_TYPE', `Failed to execute 'structuredClone': ${reason}`);

function transferListOf(options) {
  if (Object(options) !== options) throw badOptions('Options cannot be converted to a dictionary');
  const { transfer = [] } = options;
  if (Object(transfer) !== transfer || typeof transfer[Symbol.iterator] !== 'function') {
    throw badOptions('transfer in Options can not be converted to sequence.');
  }
  const list = [...transfer];
  if (list.every((item) => Object(item) === item)) return list;
  throw coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'Value is not an object');
}

/** @type {(value: any, options?: { transfer?: Iterable<object> }) => any} */
function structuredClone(value, options) {
  // Node's message does repeat itself.
  if (arguments.length === 0) throw missingArgs('The value argument must be specified');
  const { plain, hosts } = pack(value, transferListOf(options ?? {}));
  const attached = hosts.map((host) => host.attach());
  return unpack(plain, attached);
}

module.exports = { pack, structuredClone, transferable, unpack };
