// What `process` can tell about its clock, its use of the machine and its user.

const check = require('../internal/check');
const { outOfRange } = require('../internal/errors');
const native = require('../native');

/** @type {(since?: number[]) => [number, number]} */
function hrtime(since = [0, 0]) {
  if (check.array(since, 'time').length !== 2) throw outOfRange('time', '2', since.length);
  const nanos = native.now() - (since[0] * 1e9 + since[1]);
  const seconds = Math.floor(nanos / 1e9);
  return [seconds, nanos - seconds * 1e9];
}

/** @type {() => bigint} */
hrtime.bigint = () => BigInt(native.now());

/** @type {(since?: { user: number, system: number }) => { user: number, system: number }} */
function cpuUsage(since = { user: 0, system: 0 }) {
  const [user, system] = native.cpuTime();
  check.object(since, 'prevValue');
  return {
    user: user - check.number(since.user, 'prevValue.user'),
    system: system - check.number(since.system, 'prevValue.system'),
  };
}

/** @type {() => Record<string, number>} */
function memoryUsage() {
  const [heap, arrayBuffers] = native.heapBytes();
  return { rss: native.residentBytes(), heapTotal: heap, heapUsed: heap, external: arrayBuffers, arrayBuffers };
}

/** @type {() => number} */
memoryUsage.rss = () => native.residentBytes();

/** @type {(mask?: number | string) => number} */
function umask(mask) {
  if (mask !== undefined) return native.umask(require('../fs/arguments').mode(mask, 'mask') & 0o777);
  const current = native.umask(0o022);
  native.umask(current);
  return current;
}

/** @type {(() => number)[]} */
const [getuid, geteuid, getgid, getegid] = [0, 1, 2, 3].map((index) => () => native.userIds()[index]);

module.exports = { cpuUsage, getegid, geteuid, getgid, getuid, hrtime, memoryUsage, umask };
