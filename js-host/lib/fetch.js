// `fetch`, over `http`.

const { decoded } = require('./fetch/decoding');
const { Headers } = require('./fetch/headers');
const { Request, Response, TAKE } = require('./fetch/messages');
const { notSupported } = require('./internal/errors');
const { URL } = require('./url');

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const WITHOUT_BODY = [204, 205, 304];
const DEFAULT_FIELDS = { accept: '*/*', 'user-agent': 'node', 'accept-encoding': 'gzip, deflate' };

/** @type {(url: any, method: string, headers: any, body: any, signal: any) => Promise<any>} */
const send = (url, method, headers, body, signal) =>
  new Promise((resolve, reject) => {
    if (url.protocol !== 'http:') throw notSupported(`Fetching from a '${url.protocol}' URL`);
    const fields = {
      ...DEFAULT_FIELDS,
      ...(headers.has('range') && { 'accept-encoding': 'identity' }),
      ...Object.fromEntries(headers),
      ...(body && { 'content-length': body.length }),
    };
    require('./http').request(url, { method, headers: fields, signal }, resolve).on('error', reject).end(body);
  });

function bodyOf(answer, method, signal) {
  if (method === 'HEAD' || WITHOUT_BODY.includes(answer.statusCode)) return void answer.resume();
  const explain = (cause) => (signal.aborted ? signal.reason : new TypeError('terminated', { cause }));
  const { channelOf, toWeb } = /** @type {any} */ (require('./stream/web'));
  const body = toWeb(decoded(answer), explain);
  channelOf(body).signal = signal;
  return body;
}

/** A body that is a stream is read whole, since a redirect may need it again. */
async function wholeBody(request) {
  const content = request[TAKE]();
  if (!content?.getReader) return content;
  const { promise, reject } = Promise.withResolvers();
  const aborter = require('./events').addAbortListener(request.signal, reject);
  return Promise.race([promise, require('./stream/consumers').buffer(content)]).finally(aborter[Symbol.dispose]);
}

/** @type {(request: InstanceType<typeof Request>) => Promise<InstanceType<typeof Response>>} */
async function follow(request) {
  const { signal, redirect, headers } = request;
  let [url, method, body] = [new URL(request.url), request.method, await wholeBody(request)];
  for (let count = 0; count <= MOST_REDIRECTS; count++) {
    const answer = await send(url, method, headers, body, signal);
    const {
      statusCode: status,
      statusMessage: statusText,
      headers: { location },
    } = answer;
    if (!REDIRECTS.includes(status) || !location || redirect === 'manual') {
      const response = new Response(bodyOf(answer, method, signal), { status, statusText });
      for (const [name, values] of Object.entries(answer.headersDistinct)) {
        for (const value of values) response.headers.append(name, value);
      }
      return Object.assign(response, { url: url.href.split('#')[0], type: 'basic', redirected: count > 0 });
    }
    answer.resume();
    if (redirect === 'error') throw new Error('unexpected redirect');
    const next = new URL(location, url);
    if (next.origin !== url.origin)
      ['authorization', 'cookie', 'host', 'proxy-authorization'].forEach((name) => headers.delete(name));
    if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') {
      [method, body] = ['GET', null];
      ['content-type', 'content-length', 'content-encoding'].forEach((name) => headers.delete(name));
    }
    url = next;
  }
  throw new Error('redirect count exceeded');
}

/** @type {(input: any, init?: Record<string, any>) => Promise<InstanceType<typeof Response>>} */
async function fetch(input, init) {
  const request = new Request(input, init);
  if (request.integrity) throw notSupported("The option 'integrity' of fetch");
  request.signal.throwIfAborted();
  return follow(request).catch((cause) => {
    throw request.signal.aborted ? request.signal.reason : new TypeError('fetch failed', { cause });
  });
}

module.exports = { Headers, Request, Response, fetch };
