// The system's numbers for signals and errors.

const native = require('../native');

const HIGHEST_ERRNO = 133;

const table = (entries) => Object.freeze(Object.assign(Object.create(null), Object.fromEntries(entries)));
const named = Object.fromEntries(native.signalNumbers());

/** @type {Record<string, number>} */
const signals = table(Object.entries({ ...named, SIGIOT: named.SIGABRT, SIGPOLL: named.SIGIO }));

const numbers = Array.from({ length: HIGHEST_ERRNO }, (_, index) => index + 1).filter(native.describeErrno);
const codes = Object.fromEntries(numbers.map((number) => [native.describeErrno(number)[0], number]));
/** @type {Record<string, number>} */
const errno = table(Object.entries({ ENOTSUP: codes.EOPNOTSUPP, EWOULDBLOCK: codes.EAGAIN, ...codes }));

const priority = table([
  ['PRIORITY_LOW', 19],
  ['PRIORITY_BELOW_NORMAL', 10],
  ['PRIORITY_NORMAL', 0],
  ['PRIORITY_ABOVE_NORMAL', -7],
  ['PRIORITY_HIGH', -14],
  ['PRIORITY_HIGHEST', -20],
]);

module.exports = { errno, priority, signals };
