// The old module that has the constants of `os` and `fs` in one place.

const { errno, priority, signals } = require('./os/constants');

/** @type {Readonly<Record<string, number>>} */
module.exports = Object.freeze({ ...errno, ...priority, ...signals, ...require('./fs/constants').constants });
