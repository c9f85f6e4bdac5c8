// `process.stdout` and `process.stderr`.

const { sendChunk } = require('../net/send');
const native = require('../native');
const { Writable } = require('../stream/writable');
const { revive } = require('../stream/lifecycle');
const { takesColors } = require('../util/style_text');

const CSI = '\x1b[';

/** What only a terminal has. */
function terminalMethods(stream, fd) {
  const move = (steps, back, forth) => (steps ? `${CSI}${Math.abs(steps)}${steps < 0 ? back : forth}` : '');
  const getColorDepth = () => (takesColors({ isTTY: true }) ? 8 : 1);
  return {
    isTTY: true,
    get columns() {
      return native.terminalSize(fd)?.[0];
    },
    get rows() {
      return native.terminalSize(fd)?.[1];
    },
    getWindowSize: () => native.terminalSize(fd),
    getColorDepth,
    hasColors: (count = 16) => count <= 2 ** getColorDepth(),
    clearLine: (direction, done) => stream.write(`${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`, done),
    clearScreenDown: (done) => stream.write(`${CSI}0J`, done),
    moveCursor: (dx, dy, done) => stream.write(move(dx, 'D', 'C') + move(dy, 'A', 'B'), done),
    cursorTo: (x, y, done = y) =>
      stream.write(
        CSI + (typeof y === 'number' ? `${y + 1};${x + 1}H` : `${x + 1}G`),
        typeof done === 'function' ? done : undefined,
      ),
  };
}

/** @type {(fd: number, send: (fd: number, data: string | Uint8Array) => object | undefined, isTerminal: boolean) => any} */
function outputStream(fd, send, isTerminal) {
  const stream = new Writable({
    decodeStrings: false,
    write: (chunk, encoding, done) => sendChunk((data) => send(fd, data), chunk, encoding, done),
    // These two streams outlast `destroy` and errors.
    destroy(error, done) {
      done(error);
      stream[revive]();
    },
  });
  if (isTerminal) Object.defineProperties(stream, Object.getOwnPropertyDescriptors(terminalMethods(stream, fd)));
  return Object.assign(stream, { fd });
}

module.exports = { outputStream };
