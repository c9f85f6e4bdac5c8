exports.early = 1; exports.seen = require("./cycle_b").sawLate; exports.late = 2;
