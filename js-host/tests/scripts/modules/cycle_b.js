module.exports = { sawLate: String(require("./cycle_a").late) };
