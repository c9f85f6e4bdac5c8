// The system's numbers for signals and errors.

const native = require('../native');

const HIGHEST_ERRNO = 133;

const table = (entries) => Object.freeze(Object.assign(Object.create(null), Object.fromEntries(entries)));
const named = Object.fromEntries(native.signalNumbers());

/** @type {Record<string, number>} */
const signals = table(Object.entries({ ...named, SIGIOT: named.SIGABRT, SIGPOLL: named.SIGIO }));

const numbers = Array.from({ length: HIGHEST_ERRNO }, (_, index) => index + 1).filter(native.describeErrno);
/** @type {Record<string, number>} */
const errno = table(numbers.map((number) => [native.describeErrno(number)[0], number]));

module.exports = { errno, signals };
