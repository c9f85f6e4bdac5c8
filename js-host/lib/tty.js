// Whether a standard stream is a terminal.

const { absent } = require('./internal/errors');

/** @type {(fd: number) => boolean} */
const isatty = (fd) => [0, 1, 2].includes(fd) && Boolean(process[['stdin', 'stdout', 'stderr'][fd]].isTTY);

const { ReadStream, WriteStream } = absent('tty', ['ReadStream', 'WriteStream']);

// Packages ask these of the class, to learn what the environment allows.
Object.assign(WriteStream.prototype, require('./util/style_text').colorFacts);

module.exports = { ReadStream, WriteStream, isatty };
