// The errors of streams.

const { coded, invalidArgType, received } = require('../internal/errors');

/** @type {(code: string, message: string) => () => Error} */
const fixed = (code, message) => () => coded(Error, code, message);

/**
 * One error for two, of which either may be missing.
 * @type {(secondary: any, main: any) => any}
 */
function combined(secondary, main) {
  if (!secondary || !main || secondary === main) return secondary || main;
  if (!Array.isArray(main.errors)) {
    return Object.assign(new AggregateError([main, secondary], main.message), { code: main.code });
  }
  main.errors.push(secondary);
  return main;
}

module.exports = {
  combined,
  alreadyFinished: fixed('ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished'),
  cannotPipe: fixed('ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable'),
  multipleCallback: fixed('ERR_MULTIPLE_CALLBACK', 'Callback called multiple times'),
  prematureClose: fixed('ERR_STREAM_PREMATURE_CLOSE', 'Premature close'),
  pushAfterEof: fixed('ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF'),
  unableToPipe: fixed('ERR_STREAM_UNABLE_TO_PIPE', 'Cannot pipe to a closed or destroyed stream'),
  unshiftAfterEnd: fixed('ERR_STREAM_UNSHIFT_AFTER_END_EVENT', 'stream.unshift() after end event'),
  writeAfterEnd: fixed('ERR_STREAM_WRITE_AFTER_END', 'write after end'),
  /** @type {(method: string) => Error} */
  destroyed: (method) => coded(Error, 'ERR_STREAM_DESTROYED', `Cannot call ${method} after a stream was destroyed`),
  /** @type {(chunk: unknown) => Error} */
  invalidChunk: (chunk) =>
    invalidArgType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk),
  /** @type {(expected: string, name: string, value: unknown) => Error} */
  invalidReturn(expected, name, value) {
    const message = `Expected ${expected} to be returned from the "${name}" function but got ${received(value)}.`;
    return coded(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
  },
  /** @type {(value: unknown) => Error} */
  notAStream: (value) => invalidArgType('stream', 'an instance of ReadableStream, WritableStream, or Stream', value),
  /** @type {(method: string) => Error} */
  notImplemented: (method) => coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', `The ${method}() method is not implemented`),
  /** @type {() => Error} */
  nullValue: () => coded(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream'),
  /** @type {(encoding: unknown) => Error} */
  unknownEncoding: (encoding) => coded(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${String(encoding)}`),
};
