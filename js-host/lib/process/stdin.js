// `process.stdin`. It is read, and holds the loop, only while the script wants data.

const { Buffer } = require('../buffer');
const { absent } = require('../internal/errors');
const { attempt, callError } = require('../internal/system_error');
const thread = require('../internal/thread');
const native = require('../native');
const { Readable } = require('../stream/readable');

function open() {
  const handle = attempt('open', () => native.openStandard(0));
  const stdin = new Readable({
    read: () => native.setReading(handle, true),
    destroy: (error, done) => native.closeStream(handle, () => done(error)),
  });
  native.watchStream(
    handle,
    (bytes) => stdin.push(Buffer.from(bytes)) || native.setReading(handle, false),
    () => stdin.push(null),
    (failure) => stdin.destroy(callError(failure, 'read')),
  );
  stdin.on('pause', () => native.setReading(handle, false)).on('resume', () => native.setReading(handle, true));
  const setRef = (referenced) => () => {
    native.refStream(handle, referenced);
    return stdin;
  };
  if (native.isTerminal(handle)) Object.assign(stdin, { isTTY: true }, absent('process.stdin', ['setRawMode']));
  return Object.assign(stdin, { fd: 0, ref: setRef(true), unref: setRef(false) });
}

/** @type {any} */
module.exports = thread.isMainThread ? open() : thread.parent.stdin();
