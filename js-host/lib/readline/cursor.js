// Moving a terminal's cursor, and clearing its lines.

const CSI = '\x1b[';

const move = (steps, back, forth) => (steps ? `${CSI}${Math.abs(steps)}${steps < 0 ? back : forth}` : '');

function write(stream, text, done) {
  if (stream && text) return stream.write(text, done);
  if (done) process.nextTick(done, null);
  return true;
}

module.exports = {
  /** @type {(stream: any, direction: number, done?: Function) => boolean} */
  clearLine: (stream, direction, done) => write(stream, `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`, done),
  /** @type {(stream: any, done?: Function) => boolean} */
  clearScreenDown: (stream, done) => write(stream, `${CSI}0J`, done),
  /** @type {(stream: any, dx: number, dy: number, done?: Function) => boolean} */
  moveCursor: (stream, dx, dy, done) => write(stream, move(dx, 'D', 'C') + move(dy, 'A', 'B'), done),
  /** @type {(stream: any, x: number, y?: any, done?: Function) => boolean} */
  cursorTo: (stream, x, y, done = y) =>
    write(
      stream,
      CSI + (typeof y === 'number' ? `${y + 1};${x + 1}H` : `${x + 1}G`),
      typeof done === 'function' ? done : undefined,
    ),
};
