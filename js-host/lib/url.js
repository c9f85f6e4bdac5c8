// The url module.

const native = require('./native');
const check = require('./internal/check');
const { absent, invalidArgType, missingArgs } = require('./internal/errors');
const { URL } = require('./url/class');
const { fileURLToPath, fileURLToPathBuffer, pathToFileURL } = require('./url/file');
const { URLSearchParams, toText } = require('./url/search_params');

/** @typedef {InstanceType<typeof URL>} Url */

/** @type {(domain: string) => string} */
function domainToASCII(domain) {
  if (arguments.length === 0) throw missingArgs('domain');
  return native.domainToAscii(toText(domain));
}

/** @type {(domain: string) => string} */
function domainToUnicode(domain) {
  if (arguments.length === 0) throw missingArgs('domain');
  return native.domainToUnicode(toText(domain));
}

function withUnicodeHost({ href, protocol, username, password, hostname }) {
  if (!hostname.includes('xn--')) return href;
  const start = username || password ? href.indexOf('@') + 1 : `${protocol}//`.length;
  return href.slice(0, start) + (domainToUnicode(hostname) || hostname) + href.slice(start + hostname.length);
}

/** @type {(url: Url, options?: Partial<Record<'auth' | 'fragment' | 'search' | 'unicode', boolean>>) => string} */
function format(url, options) {
  const isLegacy = typeof url === 'string' || (typeof url === 'object' && url !== null && !(url instanceof URL));
  if (isLegacy) return require('./url/legacy').format(url);
  if (!(url instanceof URL)) throw invalidArgType('urlObject', 'one of type object or string', url);
  const { auth, fragment, search, unicode } = check.object(options || {}, 'options');
  const copy = new URL(url.href);
  if (!(auth ?? true)) copy.username = copy.password = '';
  if (!(fragment ?? true)) copy.hash = '';
  if (!(search ?? true)) copy.search = '';
  return unicode ? withUnicodeHost(copy) : copy.href;
}

/** @type {(url: Url) => Record<string, any>} */
function urlToHttpOptions(url) {
  const { protocol, username, password, hostname, port, pathname, search, hash, href } = check.object(url, 'url');
  const options = Object.assign(Object.create(null), url, {
    protocol,
    hostname: hostname?.replace(/^\[(.*)\]$/, '$1'),
    hash,
    search,
    pathname,
    path: `${pathname ?? ''}${search ?? ''}`,
    href,
  });
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = decodeURIComponent(`${username}:${password}`);
  return options;
}

module.exports = {
  format,
  URL,
  URLPattern: absent('url', ['URLPattern']).URLPattern,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};

for (const name of ['Url', 'parse', 'resolve']) {
  require('./internal/lazy').defineLazily(module.exports, { [name]: () => require('./url/legacy')[name] });
}
