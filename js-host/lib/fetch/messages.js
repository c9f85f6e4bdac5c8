// `Request` and `Response`.

const { Buffer } = require('../buffer');
const { AbortController } = require('../internal/abort');
const { asBytes, isAnyArrayBuffer } = require('../internal/bytes');
const { absent } = require('../internal/errors');
/** @type {any} */
const { ReadableStream, channelOf } = require('../stream/web');
const { URL, URLSearchParams } = require('../url');
const { Headers } = require('./headers');

/** A method: takes the body, as bytes or as a stream. Null if there is none. */
const TAKE = Symbol('take');
const HAS_BODY = Symbol('hasBody');

/** @type {(body: any) => [content: any, type?: string]} */
function contentOf(body) {
  if (body === undefined || body === null) return [null];
  if (body instanceof ReadableStream) return [body];
  if (ArrayBuffer.isView(body) || isAnyArrayBuffer(body)) return [Buffer.from(asBytes(body))];
  if (body[Symbol.asyncIterator]) return [ReadableStream.from(body)];
  const isForm = body instanceof URLSearchParams;
  return [Buffer.from(`${body}`), `${isForm ? 'application/x-www-form-urlencoded' : 'text/plain'};charset=UTF-8`];
}

class Message {
  #content;
  #wasTaken = false;

  /** @param {any} body @param {any} headers */
  constructor(body, headers) {
    const [content, type] = contentOf(body);
    this.#content = content;
    this.headers = new Headers(headers);
    if (type && !this.headers.has('content-type')) this.headers.set('content-type', type);
  }

  /** @type {any} */
  get body() {
    if (this.#content instanceof Uint8Array) {
      this.#content = ReadableStream.from([new Uint8Array(this.#content)]);
      if (this.#wasTaken) this.#content.getReader();
    }
    return this.#content;
  }

  /** @type {boolean} */
  get bodyUsed() {
    return this.#wasTaken || (this.#content instanceof ReadableStream && channelOf(this.#content).isDisturbed);
  }

  get [HAS_BODY]() {
    return this.#content !== null;
  }

  [TAKE](isKept = false) {
    let content = this.#content;
    if (this.bodyUsed || content?.locked) throw new TypeError('Body is unusable: Body has already been read');
    this.#wasTaken = !isKept && content !== null;
    if (isKept && content instanceof ReadableStream) [this.#content, content] = content.tee();
    return content;
  }

  /** @type {() => Promise<Uint8Array>} */
  async bytes() {
    const content = this[TAKE]();
    return content instanceof ReadableStream
      ? require('../stream/consumers').bytes(content)
      : new Uint8Array(content ?? 0);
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

Object.assign(Message.prototype, absent('A body', ['blob', 'formData']));

class Request extends Message {
  /** @param {any} input @param {Record<string, any>} [init] */
  constructor(input, init) {
    init ??= {};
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
    /** @type {string} */
    this.integrity = init.integrity ?? model?.integrity ?? '';
    if (this[HAS_BODY] && ['GET', 'HEAD'].includes(this.method))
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
  constructor(body, init) {
    const { status = 200, statusText = '', headers } = init ?? {};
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

  /** @type {(url: any, status?: number) => Response} */
  static redirect(url, status = 302) {
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  /** @type {() => Response} */
  static error() {
    return Object.assign(new Response(null, { status: 0 }), { type: 'error' });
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
