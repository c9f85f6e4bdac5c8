// Whether a standard stream is a terminal.

const { absent } = require('./internal/errors');

/** @type {(fd: number) => boolean} */
const isatty = (fd) => [0, 1, 2].includes(fd) && Boolean(process[['stdin', 'stdout', 'stderr'][fd]].isTTY);

const { ReadStream, WriteStream } = absent('tty', ['ReadStream', 'WriteStream']);

// Packages ask these of the class, to learn what the environment allows.
const getColorDepth = () => (require('./util/style_text').takesColors({ isTTY: true }) ? 8 : 1);
Object.assign(WriteStream.prototype, { getColorDepth, hasColors: (count = 16) => count <= 2 ** getColorDepth() });

module.exports = { ReadStream, WriteStream, isatty };
