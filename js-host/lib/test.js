// Enough of `node:test` to run a test file.

const { absent } = require('./internal/errors');
const { Mocks } = require('./test/mocks');
const { HOOKS, Test, call, counts, describe, print } = require('./test/tree');

const root = new Test(undefined, '<root>', {}, true);
/** The suite whose function is running. */
let declaring;
let hasStarted = false;
let isDraining = false;

function onUncaught(error) {
  if (Test.running.length > 0) return Test.running.at(-1).fail(error);
  print(0, `✖ outside any test: ${require('./util/inspect').inspect(error)}`);
  process.exitCode = 1;
}

async function drain() {
  await root.runChildren();
  for (const hook of root.hooks.after.splice(0)) await call(hook, root.context).catch(onUncaught);
  isDraining = false;
}

function parent() {
  if (!isDraining) require('./timers').setImmediate(drain);
  isDraining = true;
  if (!hasStarted) {
    hasStarted = true;
    process.on('uncaughtException', onUncaught);
    process.on('beforeExit', () => {
      if (Test.running.length === 0) return;
      Test.running.at(-1).fail(new Error('The test still waits, but nothing is left that could end its wait'));
      require('./timers').setImmediate(() => {});
    });
    process.on('exit', () => Object.entries(counts).forEach(([name, count]) => print(0, `ℹ ${name} ${count}`)));
  }
  return declaring ?? Test.running.at(-1) ?? root;
}

function addSuite(name, options, fn) {
  const [outer, suite] = [declaring, new Test(parent(), name, options, true)];
  declaring = suite;
  const declared = options.skip ? undefined : call(fn, suite.context);
  declaring = outer;
  declared?.catch(() => {});
  return suite.parent.add(suite, () => declared);
}

/** @type {(add: (name: string, options: object, fn: Function) => Promise<void>) => Function} */
function withVariants(add) {
  const variant =
    (extra) =>
    (...args) => {
      const [name, options, fn] = describe(args);
      return add(name, { ...options, ...extra }, fn);
    };
  return Object.assign(variant({}), {
    skip: variant({ skip: true }),
    todo: variant({ todo: true }),
    only: variant({}),
  });
}

const test = withVariants((name, options, fn) => parent().addTest(name, options, fn));
const suite = withVariants(addSuite);

module.exports = Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  mock: new Mocks(),
  ...Object.fromEntries(HOOKS.map((name) => [name, (fn) => void parent().hooks[name].push(fn)])),
  ...absent('node:test', ['run']),
});
