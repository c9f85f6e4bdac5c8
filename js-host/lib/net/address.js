// Addresses, ports and the lookup of names.

const { coded, received } = require('../internal/errors');
const { lookupError } = require('../internal/system_error');
const native = require('../native');

/** @type {(text: any) => 0 | 4 | 6} */
function isIP(text) {
  const [address, zone] = String(text).split(/%(?=[\w.:-]+$)/);
  const version = native.ipVersion(address);
  return zone && version === 4 ? 0 : version;
}

/** @type {(port: any, name?: string, lowest?: number) => number} */
function checkPort(port, name = 'Port', lowest = 0) {
  const isNumeric = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  if (isNumeric && Number.isInteger(+port) && +port >= lowest && +port <= 0xffff) return +port;
  const message = `${name} should be ${lowest ? '>' : '>='} 0 and < 65536. Received ${received(port)}.`;
  throw coded(RangeError, 'ERR_SOCKET_BAD_PORT', message);
}

/** @type {(pair: import('../native').Address) => { address: string, family: string, port: number }} */
const describeAddress = ([address, port]) => ({ address, family: address.includes(':') ? 'IPv6' : 'IPv4', port });

/** The loop knows a zone only by its number. */
const withoutZoneName = (address) => address.replace(/%(?!\d+$).*/, '');

/**
 * Finds the addresses of a host. Those of a literal one come in a tick.
 * @param {string} host
 * @param {{ family?: number | string, lookup?: Function, all?: boolean }} options
 * @param {(error: Error | null, addresses?: string[]) => void} done
 * @returns {void}
 */
function lookup(host, { family = 0, lookup: own, all = false }, done) {
  const version = Number(String(family).slice(-1));
  if (isIP(host)) return process.nextTick(done, null, [withoutZoneName(host)]);
  if (own) {
    return own(host, { family: version, ...(all && { all }) }, (error, found) => {
      const addresses = error ? [] : [found].flat().map((entry) => entry?.address ?? entry);
      const wrong = addresses.length === 0 ? [found] : addresses.filter((address) => !isIP(address));
      if (error || wrong.length > 0)
        done(error ?? coded(TypeError, 'ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${wrong[0]}`));
      else done(null, addresses.map(withoutZoneName));
    });
  }
  return native.lookup(host, (failure, found = []) => {
    const addresses = [...new Set(found)].filter((address) => !version || isIP(address) === version);
    if (addresses.length > 0) return done(null, addresses);
    return done(lookupError(failure, host));
  });
}

module.exports = { checkPort, describeAddress, isIP, lookup };
