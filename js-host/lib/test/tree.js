// Tests and suites. They run one after another, and each is reported as it ends.

const { AbortController } = require('../internal/abort');
const { performance } = require('../perf_hooks');
const timers = require('../timers');
const { inspect } = require('../util/inspect');
const { Mocks } = require('./mocks');

const HOOKS = ['before', 'after', 'beforeEach', 'afterEach'];

/** @type {Record<string, number>} */
const counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };

/** @type {(depth: number, text: string) => void} */
const print = (depth, text) => void process.stdout.write(`${text.replace(/^/gm, '  '.repeat(depth))}\n`);

/** A function that has a second parameter is given a callback. */
const call = (fn, context) =>
  new Promise((resolve, reject) => {
    if (fn.length < 2) resolve(fn.call(context, context));
    else fn.call(context, context, (error) => (error ? reject(error) : resolve(undefined)));
  });

class Test {
  /** @type {Test[]} */
  static running = [];
  #aborter = new AbortController();
  #hasHeading = false;
  #hasFailedChild = false;
  #hooksBegun = 0;
  #open;
  /** Its children start in this order, once it is open. */
  #queue = new Promise((resolve) => (this.#open = resolve));
  /** @type {Record<string, Function[]>} */
  hooks = Object.fromEntries(HOOKS.map((name) => [name, []]));
  /** @type {(error: unknown) => void} Ends it while it runs. */
  fail = () => {};

  /** @param {Test | undefined} parent @param {string} name @param {Record<string, any>} options @param {boolean} isSuite */
  constructor(parent, name, options, isSuite) {
    this.parent = parent;
    this.name = name;
    this.options = { ...options };
    this.isSuite = isSuite;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : -1;
    /** @type {Record<string, any>} */
    this.context = {
      name,
      signal: this.#aborter.signal,
      mock: new Mocks(),
      assert: require('../assert'),
      diagnostic: (text) => print(this.depth + 1, `ℹ ${text}`),
      skip: (why) => void (this.options.skip = why ?? true),
      todo: (why) => void (this.options.todo = why ?? true),
      test: (...args) => this.addTest(...describe(args)),
      ...Object.fromEntries(HOOKS.map((hook) => [hook, (fn) => void this.hooks[hook].push(fn)])),
    };
  }

  /** @type {(name: string, options: Record<string, any>, fn: Function) => Promise<void>} */
  addTest(name, options, fn) {
    const test = new Test(this, name, options, false);
    return this.add(test, () => call(fn, test.context));
  }

  /** @type {(child: Test, body: () => unknown) => Promise<void>} */
  add(child, body) {
    return (this.#queue = this.#queue.then(() => child.#run(body)));
  }

  /** @type {() => Promise<void>} */
  async runChildren() {
    this.#open();
    for (let awaited; awaited !== this.#queue;) await (awaited = this.#queue);
  }

  /** @type {(name: string) => Function[]} */
  #inherited(name) {
    return [...(this.parent ? this.parent.#inherited(name) : []), ...this.hooks[name]];
  }

  async #perform(body) {
    const { parent, context } = this;
    while (parent.#hooksBegun < parent.hooks.before.length)
      await call(parent.hooks.before[parent.#hooksBegun++], parent.context);
    for (const hook of this.isSuite ? [] : parent.#inherited('beforeEach')) await call(hook, context);
    if (!this.isSuite) this.#open();
    await body();
    await this.runChildren();
  }

  async #run(body) {
    const [began, errors, { timeout = Infinity, skip }] = [performance.now(), [], this.options];
    const note = (error) => void errors.push(error);
    if (this.parent.depth >= 0 && !this.parent.#hasHeading) print(this.parent.depth, `▶ ${this.parent.name}`);
    this.parent.#hasHeading = true;
    if (!skip) {
      const timer =
        timeout < Infinity &&
        timers.setTimeout(() => this.fail(new Error(`test timed out after ${timeout}ms`)), timeout);
      Test.running.push(this);
      await new Promise((resolve, reject) => this.#perform(body).then(resolve, (this.fail = reject))).catch(note);
      timers.clearTimeout(timer);
      const later = this.isSuite ? [] : this.parent.#inherited('afterEach').reverse();
      for (const hook of [...later, ...this.hooks.after]) await call(hook, this.context).catch(note);
      Test.running.splice(Test.running.indexOf(this), 1);
      this.context.mock.restoreAll();
      this.#aborter.abort();
    }
    this.#report(errors, performance.now() - began);
  }

  #report(errors, millis) {
    const [{ skip, todo }, hasFailed] = [this.options, errors.length > 0 || this.#hasFailedChild];
    const outcome = hasFailed && !todo ? 'fail' : skip ? 'skipped' : todo ? 'todo' : 'pass';
    counts[this.isSuite ? 'suites' : 'tests']++;
    if (!this.isSuite) counts[outcome]++;
    if (outcome === 'fail') [this.parent.#hasFailedChild, process.exitCode] = [true, 1];
    const remark = [skip, todo].find((why) => typeof why === 'string') ?? (skip ? 'SKIP' : todo ? 'TODO' : '');
    print(
      this.depth,
      `${hasFailed ? '✖' : skip ? '﹣' : '✔'} ${this.name} (${millis.toFixed(1)}ms)${remark && ` # ${remark}`}`,
    );
    for (const error of errors) print(this.depth + 1, inspect(error));
  }
}

/** @type {(args: any[]) => [string, Record<string, any>, Function]} Each of a name, options and a function may be left out. */
function describe(args) {
  const [name, options, fn] = ['string', 'object', 'function'].map((type) => args.find((arg) => typeof arg === type));
  return [name ?? (fn?.name || '<anonymous>'), options ?? {}, fn ?? (() => {})];
}

module.exports = { HOOKS, Test, call, counts, describe, print };
