// Packages often import what they never call. So what is left out can be imported, and throws when it is used.

const { absent, notSupported } = require('../internal/errors');

const INSPECTOR = 'close console open Session url waitForDebugger';
const DNS = `getDefaultResultOrder getServers resolveAny resolveCaa resolveCname resolveMx resolveNaptr resolveNs resolvePtr
  resolveSoa resolveTxt setDefaultResultOrder setServers`;

/** Of a module that is here, these are only for `import`, so that a package which looks for one with `require` finds none. */
const FUNCTIONS = {
  cluster: 'disconnect fork setupMaster setupPrimary Worker',
  crypto: `Certificate checkPrime Cipheriv createDiffieHellmanGroup Decipheriv DiffieHellman diffieHellman ECDH generatePrime
    getCipherInfo getCurves getDiffieHellman setFips Sign Verify`,
  dns: DNS,
  'dns/promises': DNS,
  domain: 'create createDomain Domain',
  http: 'CloseEvent MessageEvent setMaxIdleHTTPParsers WebSocket',
  http2: 'connect createSecureServer createServer getDefaultSettings Http2ServerRequest Http2ServerResponse',
  inspector: INSPECTOR,
  'inspector/promises': INSPECTOR,
  module: `enableCompileCache findPackageJSON findSourceMap Module register registerHooks SourceMap stripTypeScriptTypes
    syncBuiltinESMExports`,
  perf_hooks: 'Performance PerformanceEntry PerformanceMark PerformanceMeasure timerify',
  punycode: 'decode encode toASCII toUnicode',
  repl: 'Recoverable REPLServer start',
  sea: 'getAsset getRawAsset isSea',
  sqlite: 'backup DatabaseSync StatementSync',
  'stream/web': `ByteLengthQueuingStrategy CountQueuingStrategy ReadableStreamDefaultController ReadableStreamDefaultReader
    TextEncoderStream TransformStreamDefaultController WritableStreamDefaultWriter`,
  'test/reporters': 'dot junit lcov spec tap',
  tls: `checkServerIdentity connect createSecureContext createServer getCACertificates getCiphers SecureContext Server
    TLSSocket`,
  trace_events: 'createTracing getEnabledCategories',
  v8: `DefaultDeserializer DefaultSerializer deserialize Deserializer getHeapSnapshot getHeapSpaceStatistics getHeapStatistics
    serialize Serializer setFlagsFromString takeCoverage writeHeapSnapshot`,
  vm: 'compileFunction createContext isContext runInContext runInNewContext runInThisContext Script',
  wasi: 'WASI',
  zlib: `BrotliCompress BrotliDecompress createBrotliCompress createBrotliDecompress createZstdCompress createZstdDecompress
    zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync`,
};

/** In the order of their numbers, from RFC 9113. */
const HTTP2_ERRORS =
  `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT STREAM_CLOSED FRAME_SIZE_ERROR
  REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`.split(
    /\s+/,
  );

/** Packages take the names of fields and the numbers of statuses from `http2.constants`, for HTTP/1 too. */
function http2Constant(_, name) {
  const [, kind, rest] = /^(HTTP2_HEADER|HTTP2_METHOD|HTTP_STATUS|NGHTTP2)_(\w+)$/.exec(String(name)) ?? [];
  if (!kind) return undefined;
  const text = rest.replaceAll('_', '-');
  if (kind === 'HTTP2_METHOD') return text;
  if (kind === 'HTTP2_HEADER')
    return text.toLowerCase().replace(/^(?=(authority|method|path|protocol|scheme|status)$)/, ':');
  const isMeant = ([, reason]) => reason.toUpperCase().replaceAll(' ', '-') === text;
  const status = kind === 'HTTP_STATUS' && Object.entries(require('../http/names').STATUS_CODES).find(isMeant);
  if (status) return Number(status[0]);
  if (kind === 'NGHTTP2' && HTTP2_ERRORS.includes(rest)) return HTTP2_ERRORS.indexOf(rest);
  throw notSupported(`node:http2.constants.${name}`);
}

/** What packages read without a call. */
const VALUES = {
  cluster: { isMaster: true, isPrimary: true, isWorker: false, settings: {}, workers: {} },
  domain: { active: null },
  http2: { constants: new Proxy({}, { get: http2Constant }) },
  tls: { DEFAULT_MAX_VERSION: 'TLSv1.3', DEFAULT_MIN_VERSION: 'TLSv1.2', rootCertificates: [] },
};

/** @type {(name: string) => Record<string, any>} */
const standInsFor = (name) => ({ ...absent(`node:${name}`, FUNCTIONS[name]?.split(/\s+/) ?? []), ...VALUES[name] });

module.exports = { standInsFor };
