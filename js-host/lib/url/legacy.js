// `url.parse` and its kin, which also take the relative targets of requests.

const check = require('../internal/check');
const { coded } = require('../internal/errors');
const native = require('../native');
const querystring = require('../querystring');
const { URL } = require('./class');

const PARTS = 'protocol slashes auth host port hostname hash search query pathname path href'.split(' ');
const HAS_SLASHES = /^(https?|ftp|gopher|file|wss?):$/;

const percent = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

/** @constructor */
function Url() {
  for (const name of PARTS) this[name] = null;
}

Object.assign(Url.prototype, {
  format() {
    return format(this);
  },
  resolve(to) {
    return resolve(format(this), to);
  },
});

function setAuthority(url, authority, input) {
  const at = authority.lastIndexOf('@');
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const [, name, port] = /^(\[.*\]|[^:]*)(?::(\d*))?$/.exec(authority.slice(at + 1).toLowerCase()) ?? [];
  const host = /[^ -~]/.test(name) ? native.domainToAscii(name) || undefined : name;
  if (host === undefined) throw coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL', { input });
  [url.host, url.hostname, url.port] = [port ? `${host}:${port}` : host, host.replace(/^\[|\]$/g, ''), port || null];
}

/** @type {(input: any, parsesQuery?: boolean, slashesMeanHost?: boolean) => any} */
function parse(input, parsesQuery, slashesMeanHost) {
  if (input instanceof Url) return input;
  const url = /** @type {any} */ (new Url());
  const text = check
    .string(input, 'url')
    .trim()
    .replace(/^[^?#]*/, (start) => start.replaceAll('\\', '/'));
  let [, protocol, rest] = /^([a-z\d.+-]+:)?(.*)$/is.exec(text);
  url.protocol = protocol = protocol?.toLowerCase() ?? null;
  const mayHaveHost = protocol ? protocol !== 'javascript:' : slashesMeanHost || /^\/\/[^@/]+@[^@/]/.test(rest);
  if (mayHaveHost && rest.startsWith('//')) [url.slashes, rest] = [true, rest.slice(2)];
  if (url.slashes || (protocol && mayHaveHost && !HAS_SLASHES.test(protocol))) {
    const [authority] = /^([^/?#]*@)?[^/?#\s"%';<>^`{|}]*/.exec(rest);
    setAuthority(url, authority, input);
    rest = rest.slice(authority.length);
  }
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(
    rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percent),
  );
  url.pathname = pathname || (HAS_SLASHES.test(protocol) && url.hostname ? '/' : null);
  [url.search, url.hash, url.query] = [
    search,
    hash,
    parsesQuery ? querystring.parse(search?.slice(1)) : (search?.slice(1) ?? null),
  ];
  if (url.pathname || search) url.path = (url.pathname ?? '') + (search ?? '');
  url.href = format(url);
  return url;
}

/** @type {(url: any) => string} */
function format(url) {
  const { protocol, slashes, auth, host, hostname, port, pathname, search, query, hash } =
    typeof url === 'string' ? parse(url) : url;
  const marked = (mark, text) => (!text || text.startsWith(mark) ? text || '' : mark + text);
  const scheme = protocol ? protocol.replace(/:?$/, ':') : '';
  const place = host || (hostname ? hostname.replace(/^[^[].*:.*|^:.*/, '[$&]') + (port ? `:${port}` : '') : '');
  const authority = (auth && place ? `${encodeURIComponent(auth).replaceAll('%3A', ':')}@` : '') + place;
  const hasSlashes = slashes || (HAS_SLASHES.test(scheme) && (place || scheme === 'file:'));
  const path = (pathname ?? '').replace(/[#?]/g, percent);
  const asked = search || (typeof query === 'object' ? querystring.stringify(query) : '');
  const start = hasSlashes ? `${scheme}//${authority}${marked('/', path)}` : scheme + authority + path;
  return start + marked('?', asked).replaceAll('#', '%23') + marked('#', hash);
}

/** @type {(from: string, to: string) => string} */
function resolve(from, to) {
  const url = new URL(to, new URL(from, 'relative://'));
  if (url.protocol !== 'relative:') return url.href;
  const text = url.href.slice(url.host ? 'relative:'.length : 'relative://'.length);
  return from.startsWith('/') || to.startsWith('/') ? text : text.slice(1);
}

module.exports = { Url, format, parse, resolve };
