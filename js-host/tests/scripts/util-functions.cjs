// promisify, callbackify, deprecate and the smaller functions of util.
const util = require('node:util');

function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.code, error.message);
  }
}

function Base() {}
function Derived() {}
util.inherits(Derived, Base);
console.log(new Derived() instanceof Base, Derived.super_, util.debuglog('unused').enabled);
attempt(() => util.inherits(Derived, {}));
attempt(() => util.promisify(1));
attempt(() => util.callbackify(async () => {})(1));
attempt(() => util.styleText('red', 1));

const forced = { validateStream: false };
const nested = util.styleText(['bold', 'red'], `a${util.styleText(['dim', '#0f8'], 'b', forced)}c`, forced);
console.log([nested, util.stripVTControlCharacters(`${nested}\x1b]8;;file:///\x07link\x1b[2K`)]);
console.log([util.toUSVString('a\ud800')], util.diff('abc', 'axc'), util.diff(['a', 'b'], ['b', 'c']));

process.emitWarning = (message, type, code) => console.log('warned:', message, type, code);
const double = util.deprecate((number) => number * 2, 'Old.', 'DEP_X');
console.log(double(1), double(2), util.deprecate(() => 3, 'Same code.', 'DEP_X')(), double.length);

const adder = {
  base: 1,
  add: util.promisify(function add(number, callback) {
    callback(number < 0 ? 'negative' : null, this.base + number);
  }),
};
const special = Object.assign(() => {}, { [util.promisify.custom]: function replacement() {} });
console.log(adder.add.name, util.promisify(adder.add) === adder.add, util.promisify(special).name);
adder.add(2).then(console.log);
adder.add(-1).catch(console.log);
util.callbackify(async (number) => number + 1)(1, console.log);
util.callbackify(() => Promise.reject(null))((error) => console.log(error.code, error.reason));
Promise.resolve().then(() => console.log('microtask'));

const controller = new AbortController();
util.aborted(controller.signal, controller).then((event) => console.log(event.type));
controller.abort();
