// The URL class.

const native = require('../native');
const { coded, missingArgs, notSupported } = require('../internal/errors');
const { describeInterface } = require('../internal/web_interface');
const { URLSearchParams, bindParams, toText } = require('./search_params');

const tryParse = (input, base) =>
  base === undefined ? native.parseUrl(toText(input)) : native.parseUrl(toText(input), toText(base));

function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts) return parts;
  const details = base === undefined ? { input: `${input}` } : { input: `${input}`, base: `${base}` };
  throw coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL', details);
}

class URL {
  /** @type {import('../native').UrlParts} */
  #parts;
  /** @type {InstanceType<typeof URLSearchParams>} */
  #params;
  #paramsChanged = false;

  /**
   * @param {string | URL} input
   * @param {string | URL} [base]
   */
  constructor(input, base) {
    if (arguments.length === 0) throw missingArgs('url');
    this.#parts = parse(input, base);
  }

  /** @type {(input: string | URL, base?: string | URL) => URL | null} */
  static parse(input, base) {
    if (arguments.length === 0) throw missingArgs('url');
    return tryParse(input, base) ? new URL(input, base) : null;
  }

  /** @type {(input: string | URL, base?: string | URL) => boolean} */
  static canParse(input, base) {
    if (arguments.length === 0) throw missingArgs('url');
    return tryParse(input, base) !== undefined;
  }

  /** @type {() => never} */
  static createObjectURL() {
    throw notSupported('URL.createObjectURL');
  }

  /** @type {() => never} */
  static revokeObjectURL() {
    throw notSupported('URL.revokeObjectURL');
  }

  /** @type {() => string} */
  toString() {
    return this.#current().href;
  }

  /** @type {string} */
  get href() {
    return this.#current().href;
  }

  set href(value) {
    this.#parts = parse(value);
    this.#reloadParams();
  }

  /** @type {string} */
  get origin() {
    return this.#current().origin;
  }

  /** @type {string} */
  get protocol() {
    return this.#current().protocol;
  }

  set protocol(value) {
    this.#change('protocol', value);
  }

  /** @type {string} */
  get username() {
    return this.#current().username;
  }

  set username(value) {
    this.#change('username', value);
  }

  /** @type {string} */
  get password() {
    return this.#current().password;
  }

  set password(value) {
    this.#change('password', value);
  }

  /** @type {string} */
  get host() {
    return this.#current().host;
  }

  set host(value) {
    this.#change('host', value);
  }

  /** @type {string} */
  get hostname() {
    return this.#current().hostname;
  }

  set hostname(value) {
    this.#change('hostname', value);
  }

  /** @type {string} */
  get port() {
    return this.#current().port;
  }

  set port(value) {
    this.#change('port', value);
  }

  /** @type {string} */
  get pathname() {
    return this.#current().pathname;
  }

  set pathname(value) {
    this.#change('pathname', value);
  }

  /** @type {string} */
  get search() {
    return this.#current().search;
  }

  set search(value) {
    this.#change('search', value);
    this.#reloadParams();
  }

  /** @type {InstanceType<typeof URLSearchParams>} */
  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#reloadParams();
    }
    return this.#params;
  }

  /** @type {string} */
  get hash() {
    return this.#current().hash;
  }

  set hash(value) {
    this.#change('hash', value);
  }

  /** @type {() => string} */
  toJSON() {
    return this.#current().href;
  }

  /** Changes to the parameters are written back only here, so that a run of them costs one pass. */
  #current() {
    if (this.#paramsChanged) {
      this.#paramsChanged = false;
      this.#change('search', this.#params);
    }
    return this.#parts;
  }

  #change(field, value) {
    const text = toText(value);
    this.#parts = native.changeUrl(this.#current().href, field, text);
  }

  #reloadParams() {
    if (!this.#params) return;
    this.#paramsChanged = false;
    bindParams(this.#params, this.#parts.search, () => {
      this.#paramsChanged = true;
    });
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options) {
    if (depth < 0) return this;
    const fields = Object.keys(URL.prototype).filter((key) => typeof this[key] !== 'function');
    const shown = Object.fromEntries(fields.map((field) => [field, this[field]]));
    return `${this.constructor.name} ${require('../util/inspect').inspect(shown, options)}`;
  }
}

describeInterface(URL);

module.exports = { URL };
