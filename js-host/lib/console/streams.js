// The output of a console that a script makes over streams of its own.

const check = require('../internal/check');
const { coded } = require('../internal/errors');
const { takesColors } = require('../util/style_text');

const ignore = () => {};

/** @type {(stream: any, name: string) => any} */
function checkWritable(stream, name) {
  if (typeof stream?.write === 'function') return stream;
  throw coded(TypeError, 'ERR_CONSOLE_WRITABLE_STREAM', `Console expects a writable stream instance for ${name}`);
}

/** @type {(stream: any, text: string) => void} */
function writeIgnoringErrors(stream, text) {
  const ignoreComingEvent = (error) => {
    if (error && stream.listenerCount?.('error') === 0) stream.once('error', ignore);
  };
  try {
    stream.once?.('error', ignore);
    stream.write(text, ignoreComingEvent);
  } catch {
    // A console must not be the reason that a program fails.
  } finally {
    stream.removeListener?.('error', ignore);
  }
}

/** @param {any} options */
function outputFor({ stdout, stderr = stdout, ignoreErrors = true, colorMode = 'auto', ...rest }) {
  const { inspectOptions, groupIndentation = 2 } = rest;
  const streams = { 1: checkWritable(stdout, 'stdout'), 2: checkWritable(stderr, 'stderr') };
  check.oneOf(colorMode, 'colorMode', ['auto', true, false]);
  check.integer(groupIndentation, 'groupIndentation', 0, 1000);
  if (inspectOptions !== undefined) check.object(inspectOptions, 'options.inspectOptions');
  if (inspectOptions?.colors !== undefined && colorMode !== 'auto') {
    const message = 'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"';
    throw coded(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', message);
  }
  return {
    write: (fd, text) => (ignoreErrors ? writeIgnoringErrors(streams[fd], text) : streams[fd].write(text)),
    hasColors: (fd) => (colorMode === 'auto' ? takesColors(streams[fd]) : colorMode),
    stdout: () => stdout,
    inspectOptions,
    groupIndentation,
  };
}

/**
 * Takes the arguments of `new Console()`, in either form.
 * @param {any} first
 * @param {any} [stderr]
 * @param {boolean} [ignoreErrors]
 */
function streamOutput(first, stderr, ignoreErrors) {
  const isPositional = !first || typeof first.write === 'function';
  return outputFor(isPositional ? { stdout: first, stderr, ignoreErrors } : first);
}

module.exports = { streamOutput };
