// `process.stdout` and `process.stderr`.

const { sendChunk } = require('../net/send');
const native = require('../native');
const { Writable } = require('../stream/writable');
const { revive } = require('../stream/lifecycle');
const { colorFacts } = require('../util/style_text');

/** What only a terminal has. */
function terminalMethods(stream, fd) {
  const moves = Object.entries(require('../readline/cursor')).map(([name, move]) => [
    name,
    move.bind(undefined, stream),
  ]);
  return {
    isTTY: true,
    get columns() {
      return native.terminalSize(fd)?.[0];
    },
    get rows() {
      return native.terminalSize(fd)?.[1];
    },
    getWindowSize: () => native.terminalSize(fd),
    ...colorFacts,
    ...Object.fromEntries(moves),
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
