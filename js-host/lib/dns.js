// Looking a host up as the system does. There are no queries of DNS servers.

const check = require('./internal/check');
const { absent } = require('./internal/errors');
const address = require('./net/address');

/** @type {(host: string, options: any, callback?: Function) => void} */
function lookup(host, options, callback) {
  if (typeof options === 'function') [options, callback] = [{}, options];
  check.func(callback, 'callback');
  const { family, all } = typeof options === 'number' ? { family: options, all: false } : (options ?? {});
  address.lookup(check.string(host, 'hostname'), { family }, (error, addresses) => {
    if (error) return callback(error);
    const found = addresses.map((text) => ({ address: text, family: address.isIP(text) }));
    return all ? callback(null, found) : callback(null, found[0].address, found[0].family);
  });
}

/** @type {(host: string, options?: any) => Promise<any>} */
const promised = (host, options) =>
  new Promise((resolve, reject) => {
    lookup(host, options, (error, found, family) =>
      error ? reject(error) : resolve(family ? { address: found, family } : found),
    );
  });
lookup[Symbol.for('nodejs.util.promisify.custom')] = promised;

const LEFT_OUT = ['Resolver', 'lookupService', 'resolve', 'resolve4', 'resolve6', 'resolveSrv', 'reverse'];

/** Linux's numbers. The option `hints` takes them, and is ignored. */
const HINTS = { V4MAPPED: 8, ALL: 16, ADDRCONFIG: 32 };
const ERRORS = Object.fromEntries(
  'CANCELLED CONNREFUSED NODATA NOTFOUND REFUSED SERVFAIL TIMEOUT'.split(' ').map((name) => [name, `E${name}`]),
);

module.exports = {
  lookup,
  ...HINTS,
  ...ERRORS,
  ...absent('dns', LEFT_OUT),
  promises: { lookup: promised, ...ERRORS, ...absent('dns.promises', LEFT_OUT) },
};
