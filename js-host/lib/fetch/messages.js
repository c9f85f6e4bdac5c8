// `Request` and `Response`. There are no web streams, so a body is read whole.

const { Buffer } = require('../buffer');
const { AbortController } = require('../internal/abort');
const { asBytes, isAnyArrayBuffer } = require('../internal/bytes');
const { notSupported } = require('../internal/errors');
const { URL, URLSearchParams } = require('../url');
const { Headers } = require('./headers');

/** A method: takes the bytes, or null if there is no body. */
const TAKE = Symbol('take');

/** @type {(body: any) => [content: any, type?: string]} */
function contentOf(body) {
  if (body === undefined || body === null) return [null];
  if (body instanceof Promise) return [body];
  if (ArrayBuffer.isView(body) || isAnyArrayBuffer(body)) return [Buffer.from(asBytes(body))];
  if (body[Symbol.asyncIterator]) return [require('../stream/consumers').buffer(body)];
  const isForm = body instanceof URLSearchParams;
  return [Buffer.from(`${body}`), `${isForm ? 'application/x-www-form-urlencoded' : 'text/plain'};charset=UTF-8`];
}

class Message {
  #content;
  bodyUsed = false;

  /** @param {any} body @param {any} headers */
  constructor(body, headers) {
    const [content, type] = contentOf(body);
    this.#content = content;
    this.headers = new Headers(headers);
    if (type && !this.headers.has('content-type')) this.headers.set('content-type', type);
    // It is for whoever reads the body to hear of an error.
    content?.catch?.(() => {});
  }

  /** @type {null} */
  get body() {
    if (this.#content === null) return null;
    throw notSupported('The stream of a body');
  }

  [TAKE](isKept = false) {
    if (this.bodyUsed) throw new TypeError('Body is unusable: Body has already been read');
    this.bodyUsed = !isKept && this.#content !== null;
    return this.#content;
  }

  /** @type {() => Promise<Uint8Array>} */
  async bytes() {
    return new Uint8Array((await this[TAKE]()) ?? 0);
  }

  /** @type {() => Promise<ArrayBufferLike>} */
  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  /** @type {() => Promise<string>} */
  async text() {
    return new (require('../internal/text_coding').TextDecoder)().decode(await this.bytes());
  }

  /** @type {() => Promise<any>} */
  async json() {
    return JSON.parse(await this.text());
  }
}

class Request extends Message {
  /** @param {any} input @param {Record<string, any>} [init] */
  constructor(input, init = {}) {
    const model = input instanceof Request ? input : undefined;
    super(init.body ?? model?.[TAKE](), init.headers ?? model?.headers);
    if (!model && !URL.canParse(input)) throw new TypeError(`Failed to parse URL from ${input}`);
    /** @type {string} */
    this.url = model?.url ?? new URL(input).href;
    this.method = `${init.method ?? model?.method ?? 'GET'}`.toUpperCase();
    /** @type {string} */
    this.redirect = init.redirect ?? model?.redirect ?? 'follow';
    /** @type {any} */
    this.signal = init.signal ?? model?.signal ?? new AbortController().signal;
    if (this[TAKE](true) && ['GET', 'HEAD'].includes(this.method))
      throw new TypeError('Request with GET/HEAD method cannot have body.');
  }

  /** @type {() => Request} */
  clone() {
    return new Request(this, { method: this.method, body: this[TAKE](true) });
  }
}

class Response extends Message {
  url = '';
  type = 'default';
  redirected = false;

  /** @param {any} [body] @param {Record<string, any>} [init] */
  constructor(body, { status = 200, statusText = '', headers } = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
  }

  /** @type {(value: unknown, init?: Record<string, any>) => Response} */
  static json(value, init) {
    const response = new Response(Buffer.from(JSON.stringify(value)), init);
    if (!response.headers.has('content-type')) response.headers.set('content-type', 'application/json');
    return response;
  }

  /** @type {boolean} */
  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  /** @type {() => Response} */
  clone() {
    const { url, type, redirected } = this;
    return Object.assign(new Response(this[TAKE](true), this), { url, type, redirected });
  }
}

module.exports = { Request, Response, TAKE };
