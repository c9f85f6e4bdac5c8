// Standard output and error. Until a script asks for their streams, the console writes without them.
//
// As in Node, a file or a terminal is written at the call. What a pipe has no room for waits, and is lost if the script
// calls `process.exit` or throws.

const native = require('../native');
const thread = require('./thread');

/** @type {{ handle?: object, isTerminal?: boolean, tally?: object, stream?: any, hasFailed?: boolean }[]} */
const outputs = [undefined, {}, {}];

/** A handle closes when it fails, and a new one can then be had. There is none while descriptors have run out. */
function open(fd) {
  const output = outputs[fd];
  if (output.handle) return output;
  try {
    output.handle = native.openStandard(fd);
  } catch (thrown) {
    const { asFailure, codeOf } = require('./system_error');
    if (!['EMFILE', 'ENFILE'].includes(codeOf(asFailure(thrown)))) throw thrown;
    output.isTerminal = native.terminalSize(fd) !== undefined;
    return output;
  }
  output.isTerminal = native.isTerminal(output.handle);
  const isFile = [0o100000, 0o020000].includes(native.fstat(fd, undefined)[0][1] & 0o170000);
  output.tally ??= native.newTally(output.isTerminal ? 'TTYWrap' : isFile ? '' : 'PipeWrap');
  return output;
}

/**
 * Hands data over, and gives the handle if some of it has to wait there. Throws a failure.
 * @type {(fd: number, data: string | Uint8Array) => object | undefined}
 */
function send(fd, data) {
  if (!thread.isMainThread) return thread.parent.write(fd, data);
  const output = open(fd);
  try {
    if (output.handle && !output.isTerminal) return native.send(output.handle, data) > 0 ? output.handle : undefined;
    native.writeNext(fd, typeof data === 'string' ? new Uint8Array(native.encode(data, 'utf8')) : data, undefined);
  } catch (failure) {
    output.handle = undefined;
    throw failure;
  }
}

/**
 * Writes past the stream, and says whether that worked.
 * @type {(fd: number, text: string | Uint8Array) => boolean}
 */
function writeRaw(fd, text) {
  try {
    send(fd, text);
    return true;
  } catch {
    return false;
  }
}

/** @type {(fd: number) => boolean} */
const isTerminal = (fd) => thread.isMainThread && open(fd).isTerminal;

/** @type {(fd: number) => any} */
function stream(fd) {
  outputs[fd].stream ??= require('../process/output_stream').outputStream(fd, send, isTerminal(fd));
  return outputs[fd].stream;
}

/**
 * Writes for the console. As in Node, that lets one error pass, and a later one is an uncaught exception.
 * @type {(fd: number, text: string | Uint8Array) => void}
 */
function write(fd, text) {
  const output = outputs[fd];
  if (!output.stream && writeRaw(fd, text)) return;
  const target = stream(fd);
  target.write(text, (error) => {
    if (!error || output.hasFailed) return;
    output.hasFailed = true;
    if (target.listenerCount('error') === 0) target.once('error', () => {});
  });
}

/** @type {(fd: number) => boolean} */
function hasColors(fd) {
  const isTTY = isTerminal(fd);
  return (isTTY || 'FORCE_COLOR' in process.env) && require('../util/style_text').takesColors({ isTTY });
}

module.exports = { hasColors, stream, write, writeRaw };
