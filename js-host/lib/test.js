// Enough of `node:test` to run a test file.

const { absent } = require('./internal/errors');
const { Mocks } = require('./test/mocks');
const report = require('./test/report');
const { HOOKS, Test, describe, owners } = require('./test/tree');

const root = new Test(undefined, '<root>', {}, true);
let hasStarted = false;
let isDraining = false;

function onUncaught(error) {
  const [owner, running] = [owners.getStore(), Test.running.at(-1)];
  if (Test.running.includes(owner)) return owner.fail(error);
  // A test that waits for whatever has thrown would wait forever.
  if (!owner && running && !running.options.todo) return running.fail(error);
  return report.failOutside(error, owner?.name);
}

function onIdle() {
  if (Test.running.length === 0) return root.giveUpOnSetUp();
  Test.running.at(-1).fail(new Error('The test still waits, but nothing is left that could end its wait'));
  return void require('./timers').setImmediate(() => {});
}

async function drain() {
  await root.runChildren();
  await root.runHooks(root.hooks.after.splice(0)).catch(report.failOutside);
  isDraining = false;
}

function parent() {
  if (!isDraining) require('./timers').setImmediate(drain);
  isDraining = true;
  if (!hasStarted) process.on('uncaughtException', onUncaught).on('beforeExit', onIdle).on('exit', report.summarize);
  hasStarted = true;
  return owners.getStore() ?? root;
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
const suite = withVariants((name, options, fn) => parent().addSuite(name, options, fn));

module.exports = Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  mock: new Mocks(),
  ...Object.fromEntries(HOOKS.map((name) => [name, (fn, options) => parent().addHook(name, fn, options)])),
  ...absent('node:test', ['run']),
});
