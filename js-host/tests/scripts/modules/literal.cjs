function add(a, b) { return a + b; }
module.exports = { add, twice: (n) => 2 * n };
