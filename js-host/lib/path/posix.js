// The path/posix module, which is the path module itself.

module.exports = require('../path');
