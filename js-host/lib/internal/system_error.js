// The system's failures, as the errors that Node makes of them.

const native = require('../native');
const check = require('./check');
const { coded, outOfRange } = require('./errors');

/** @typedef {import('../native').Failure} Failure */
/** @typedef {Error & Record<string, any>} SystemError */

/** Where libuv's words are not those of the C library. */
const WORDING = {
  EADDRNOTAVAIL: 'address not available',
  EAFNOSUPPORT: 'address family not supported',
  EAGAIN: 'resource temporarily unavailable',
  EALREADY: 'connection already in progress',
  EBADF: 'bad file descriptor',
  EBUSY: 'resource busy or locked',
  EEXIST: 'file already exists',
  EFAULT: 'bad address in system call argument',
  EHOSTUNREACH: 'host is unreachable',
  EIO: 'i/o error',
  EISCONN: 'socket is already connected',
  EISDIR: 'illegal operation on a directory',
  ENAMETOOLONG: 'name too long',
  ENOMEM: 'not enough memory',
  ENOTCONN: 'socket is not connected',
  ENOTTY: 'inappropriate ioctl for device',
  ERANGE: 'result too large',
  ESPIPE: 'invalid seek',
  ETXTBSY: 'text file is busy',
  EXDEV: 'cross-device link not permitted',
};

/** libuv's own numbers, for what a resolver reports. */
const EAI_AGAIN = 3001;
const EAI_NONAME = 3008;

/** @type {(number: number) => [code: string, text: string]} */
function describe(number) {
  if (number === EAI_AGAIN) return ['EAI_AGAIN', 'temporary failure'];
  if (number === EAI_NONAME) return ['EAI_NONAME', 'unknown node or service'];
  const unknown = `Unknown system error ${-number}`;
  const [code, text] = native.describeErrno(number) ?? [unknown];
  return [code, WORDING[code] ?? text?.toLowerCase() ?? unknown];
}

/** @type {(errno: any) => [code: string, text: string]} */
function describeArgument(errno) {
  if (check.number(errno, 'err') >= 0 || !Number.isSafeInteger(errno))
    throw outOfRange('err', 'a negative integer', errno);
  return describe(Math.min(-errno, 2 ** 31 - 1));
}

/**
 * A failure by its name, for a refusal that the system was not asked about.
 * @type {(code: string) => Failure}
 */
const failureOf = (code) => ({ number: require('../os/constants').errno[code] });

/** @type {(failure: Failure) => string} */
const codeOf = (failure) => describe(failure.number)[0];

/** @type {(failure: Failure, word: (code: string, text: string) => string, details: object) => SystemError} */
function systemError(failure, word, details) {
  const [code, text] = describe(failure.number);
  const cause = failure.detail === undefined ? undefined : { cause: failure.detail };
  const given = Object.entries(details).filter(([, value]) => value !== undefined);
  // Node has no words for what only this host lacks.
  const explanation = code === 'ENOSYS' && cause ? ` (${failure.detail})` : '';
  const error = Object.assign(
    new Error(word(code, text) + explanation, cause),
    { errno: -failure.number, code },
    Object.fromEntries(given),
  );
  // A script that throws it is to be reported at that line, not at this one.
  native.takeTrace();
  return error;
}

/** @type {(failure: Failure, syscall: string, path?: unknown, dest?: unknown) => SystemError} */
function fileError(failure, syscall, path, dest) {
  const paths = [path, dest].filter((given) => given !== undefined).map((given) => ` '${given}'`);
  const details = { syscall, path: path?.toString(), dest: dest?.toString() };
  return systemError(failure, (code, text) => `${code}: ${text}, ${syscall}${paths.join(' ->')}`, details);
}

/** @type {(address?: string, port?: number) => string} */
const place = (address, port) => (address ? ` ${address}` : '') + (port > 0 ? `:${port}` : '');

/** @type {(failure: Failure, syscall: string, address?: string, port?: number) => SystemError} */
function callError(failure, syscall, address, port) {
  const details = { syscall, address, port: port || undefined };
  return systemError(failure, (code) => `${syscall} ${code}${place(address, port)}`, details);
}

/** @type {(failure: Failure, address: string, port: number) => SystemError} */
function listenError(failure, address, port) {
  const details = { syscall: 'listen', address, port: port || undefined };
  return systemError(failure, (code, text) => `listen ${code}: ${text}${place(address, port)}`, details);
}

/**
 * For a host that was not found. There is no failure if it only lacks an address of the wanted family.
 * @type {(failure: Failure | null, hostname: string) => SystemError}
 */
function lookupError(failure, hostname) {
  const isOfSystem = failure && failure.detail === undefined && codeOf(failure) !== 'ENOENT';
  const number = failure && codeOf(failure) === 'EBUSY' ? EAI_AGAIN : isOfSystem ? failure.number : EAI_NONAME;
  const code = number === EAI_NONAME ? 'ENOTFOUND' : describe(number)[0];
  const details = { errno: -number, code, syscall: 'getaddrinfo', hostname };
  return Object.assign(new Error(`getaddrinfo ${code} ${hostname}`), details);
}

/**
 * Node's `SystemError`, which has a code of Node's and keeps the system's in `info`.
 * @param {string} code
 * @param {string} summary
 * @param {{ code: string, message: string, path?: string, syscall: string, errno: number }} info
 * @returns {SystemError}
 */
function summarizedError(code, summary, info) {
  const { errno, syscall, path } = info;
  const message = `${summary}: ${syscall} returned ${info.code} (${info.message})${place(path)}`;
  const error = coded(Error, code, message, { info, errno, syscall, ...(path && { path }) });
  return Object.defineProperty(error, 'name', { value: 'SystemError', writable: true, configurable: true });
}

/**
 * What a native function threw is a failure, unless the engine itself objected.
 * @type {(thrown: any) => Failure}
 */
function asFailure(thrown) {
  if (Error.isError(thrown)) throw thrown;
  return thrown;
}

/**
 * Calls a native function, and throws its failure as an error of `syscall`.
 * @type {<T>(syscall: string, call: () => T) => T}
 */
function attempt(syscall, call) {
  try {
    return call();
  } catch (thrown) {
    throw callError(asFailure(thrown), syscall);
  }
}

module.exports = {
  asFailure,
  attempt,
  callError,
  codeOf,
  failureOf,
  fileError,
  /** @type {(errno: number) => string} */
  getSystemErrorMessage: (errno) => describeArgument(errno)[1],
  /** @type {(errno: number) => string} */
  getSystemErrorName: (errno) => describeArgument(errno)[0],
  listenError,
  lookupError,
  summarizedError,
};
