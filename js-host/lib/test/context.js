// What a test's function is given.

const assert = require('../assert');
const { absent } = require('../internal/errors');
const thread = require('../internal/thread');
const { setTimeout: sleep } = require('../timers/promises');
const { Mocks } = require('./mocks');
const { print } = require('./report');

/** @type {(condition: () => unknown, options?: { interval?: number, timeout?: number }) => Promise<unknown>} */
async function waitFor(condition, { interval = 50, timeout = 1000 } = {}) {
  let [cause, isOver] = [undefined, false];
  const retry = async (error) => {
    cause = error;
    await sleep(interval);
    return isOver ? undefined : attempt();
  };
  const attempt = () => Promise.try(condition).catch(retry);
  const { promise, resolve, reject } = Promise.withResolvers();
  const timer = setTimeout(() => reject(new Error('waitFor() timed out', { cause })), timeout);
  attempt().then(resolve);
  return promise.finally(() => ([isOver] = [true, timer.close()]));
}

/** @type {(test: any) => Record<string, Function>} Each counts towards the test's plan. */
function countedAssertions(test) {
  const checks = Object.entries(assert).filter(
    ([name, check]) => typeof check === 'function' && /^(?!strict$)[a-z]/.test(name),
  );
  const counted = ([name, check]) => [name, (...args) => (test.count(), check(...args))];
  return { ...Object.fromEntries(checks.map(counted)), ...absent('t.assert', ['fileSnapshot', 'snapshot']) };
}

/** @type {(test: any, signal: unknown) => Record<string, any>} */
const contextFor = (test, signal) => ({
  name: test.name,
  fullName: test.depth > 0 ? `${test.parent.context.fullName} > ${test.name}` : test.name,
  filePath: thread.args[0],
  signal,
  mock: new Mocks(),
  assert: countedAssertions(test),
  waitFor,
  diagnostic: (text) => print(test.depth + 1, `ℹ ${text}`),
  plan: (plan, { wait = false } = {}) => void Object.assign(test.options, { plan, wait }),
  runOnly: () => {},
  skip: (why) => void (test.options.skip = why || true),
  todo: (why) => void (test.options.todo = why || true),
});

module.exports = { contextFor };
