// Tests and suites. They run one after another, and each is reported as it ends.

const { AsyncLocalStorage } = require('../async_hooks');
const { addAbortListener } = require('../events/helpers');
const { AbortController } = require('../internal/abort');
const { notSupported } = require('../internal/errors');
const { performance } = require('../perf_hooks');
const timers = require('../timers');
const { contextFor } = require('./context');
const report = require('./report');

const HOOKS = ['before', 'after', 'beforeEach', 'afterEach'];

/** Gives the test or suite that the running code belongs to. @type {any} */
const owners = new AsyncLocalStorage();

/**
 * Calls `fail` when the `timeout` or the `signal` of these options says so. Gives a function that calls that off.
 * @type {(options: any, what: string, fail: (error: unknown) => void) => () => void}
 */
function enforce({ timeout, signal }, what, fail) {
  const timer =
    (timeout ?? Infinity) < Infinity &&
    timers.setTimeout(() => fail(new Error(`${what} timed out after ${timeout}ms`)), timeout);
  const aborter = signal && addAbortListener(signal, () => fail(signal.reason));
  return () => (timers.clearTimeout(timer), aborter?.[Symbol.dispose]());
}

class Test {
  /** @type {Test[]} */
  static running = [];
  #aborter = new AbortController();
  #checks = 0;
  #planIsMet = Promise.withResolvers();
  #hasHeading = false;
  #hasFailedChild = false;
  #hasEnded = false;
  /** Once a suite has failed, its remaining tests do not run. */
  #cancelsChildren = false;
  /** Ends the wait for its function, or for a hook. */
  #interrupt = () => {};
  #setUp = Promise.resolve();
  #hooksUnderWay = 0;
  #open;
  /** Its children start in this order, once it is open. */
  #queue = new Promise((resolve) => (this.#open = resolve));
  /** @type {Record<string, { fn: Function, options: object }[]>} */
  hooks = Object.fromEntries(HOOKS.map((name) => [name, []]));
  /** @type {unknown[]} */
  errors = [];
  isCancelled = false;

  /** @param {Test | undefined} parent @param {string} name @param {Record<string, any>} options @param {boolean} isSuite */
  constructor(parent, name, options, isSuite) {
    if (options.expectFailure) throw notSupported("The option 'expectFailure' of node:test");
    this.parent = parent;
    this.name = name;
    const [skip, todo] = [options.skip, options.todo ?? parent?.options.todo].map((why) => why === '' || why);
    /** @type {Record<string, any>} */
    this.options = { ...options, skip, todo };
    this.isSuite = isSuite;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : -1;
    /** @type {Record<string, any>} */
    this.context = {
      ...contextFor(this, this.#aborter.signal),
      test: (...args) => this.addTest(...describe(args)),
      ...Object.fromEntries(HOOKS.map((hook) => [hook, (fn, limits) => this.addHook(hook, fn, limits)])),
    };
  }

  /** @type {(error: unknown) => void} */
  fail(error) {
    if (this.#hasEnded || !this.parent) return report.failOutside(error, this.parent && this.name);
    this.errors.push(error);
    this.#cancelsChildren = true;
    return this.#interrupt();
  }

  /** A function that has a second parameter is given a callback. */
  async #call(fn) {
    const invoke = (...args) => owners.run(this.parent && this, () => fn.call(this.context, this.context, ...args));
    if (fn.length < 2) return invoke();
    const { promise, resolve } = Promise.withResolvers();
    let isDone = false;
    const returned = invoke((error) => {
      if (isDone) this.fail(new Error('callback invoked multiple times'));
      isDone = true;
      resolve(error);
    });
    if (returned instanceof Promise) throw new Error('passed a callback but also returned a Promise');
    const error = await promise;
    if (error) throw error;
    return undefined;
  }

  /** @type {(name: string, fn: Function, options?: object) => void} */
  addHook(name, fn, options = {}) {
    const runsNow = name === 'before' && (!this.parent || Test.running.includes(this));
    if (!runsNow) return void this.hooks[name].push({ fn, options });
    const ran = this.runHooks([{ fn, options }]).catch((error) => ((this.#cancelsChildren = true), this.fail(error)));
    this.#hooksUnderWay++;
    this.#setUp = this.#setUp.then(() => ran).then(() => void this.#hooksUnderWay--);
  }

  /** @type {() => void} The loop has nothing left to do. */
  giveUpOnSetUp() {
    if (this.#hooksUnderWay > 0)
      this.fail(new Error('A hook still waits, but nothing is left that could end its wait'));
    this.#hooksUnderWay = 0;
  }

  /** @type {() => void} Counts an assertion or a subtest. */
  count() {
    if (++this.#checks >= this.options.plan) this.#planIsMet.resolve(undefined);
  }

  /** @type {(hooks: { fn: Function, options: object }[]) => Promise<void>} */
  async runHooks(hooks) {
    for (const { fn, options } of hooks) await this.#limited(options, 'hook', () => this.#call(fn));
  }

  /** @type {(name: string, options: Record<string, any>, fn: Function) => Promise<void>} */
  addTest(name, options, fn) {
    const test = new Test(this, name, options, false);
    return this.#add(test, () => test.#call(fn));
  }

  /** @type {(name: string, options: Record<string, any>, fn: Function) => Promise<void>} */
  addSuite(name, options, fn) {
    const suite = new Test(this, name, options, true);
    const declared = options.skip ? undefined : suite.#call(fn);
    declared?.catch(() => {});
    return this.#add(suite, () => declared);
  }

  #add(child, body) {
    if (this.#hasEnded) {
      this.fail(new Error(`The test "${child.name}" could not be started, because its parent has ended`));
      return Promise.resolve();
    }
    this.count();
    this.#queue = this.#queue.then(() => this.#setUp).then(() => child.#run(body));
    // A suite's tests start only after its function has ended, so that must not wait for them.
    return this.isSuite && this.parent ? Promise.resolve() : this.#queue;
  }

  /** @type {() => Promise<void>} */
  async runChildren() {
    this.#open();
    for (let awaited; awaited !== this.#queue;) await (awaited = this.#queue);
  }

  /** The hooks of this name that apply to it, level by level from the root. */
  #inherited(name) {
    return this.parent ? [...this.parent.#inherited(name), this.parent.hooks[name]] : [];
  }

  async #perform(body) {
    if (this.isSuite) this.#printHeading();
    else this.#open();
    await body();
    if (this.isSuite) await this.runHooks(this.hooks.before);
    await this.runChildren();
    const { plan, wait } = this.options;
    if (wait && this.#checks < plan)
      await this.#limited({ timeout: wait === true ? Infinity : wait }, 'plan', () => this.#planIsMet.promise);
    if ((plan ?? this.#checks) !== this.#checks)
      throw new Error(`plan expected ${plan} assertions but received ${this.#checks}`);
  }

  async #limited(limits, what, work) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const callOff = enforce(limits, what, reject);
    work().then(resolve, reject);
    await promise.finally(callOff);
  }

  /** Waits for `work`, or until the test fails. After that, how `work` ends does not matter. */
  #attempt(work) {
    return new Promise((resolve) => {
      let isOver = false;
      this.#interrupt = () => resolve(void (isOver = true));
      work().then(resolve, (error) => isOver || this.fail(error));
    });
  }

  async #runWithHooks(body) {
    Test.running.push(this);
    if (!this.isSuite) await this.#attempt(() => this.runHooks(this.#inherited('beforeEach').flat()));
    const callOff = enforce(this.options, 'test', (error) => this.fail(error));
    if (this.errors.length === 0) await this.#attempt(() => this.#perform(body));
    callOff();
    for (const test of Test.running) if (test.parent === this) test.#cancel();
    await this.runChildren();
    const later = this.isSuite ? [] : this.#inherited('afterEach').reverse().flat();
    for (const hook of [...later, ...this.hooks.after]) await this.#attempt(() => this.runHooks([hook]));
    Test.running.splice(Test.running.indexOf(this), 1);
    this.context.mock.restoreAll();
    this.#aborter.abort();
  }

  #printHeading() {
    if (this.parent && !this.#hasHeading) report.print(this.depth, `▶ ${this.name}`);
    this.#hasHeading = true;
  }

  #cancel() {
    this.isCancelled = true;
    this.fail('cancelled, because its parent has failed');
  }

  async #run(body) {
    const [began, { parent, options }] = [performance.now(), this];
    parent.#printHeading();
    if (options.signal?.aborted && !options.skip) this.fail(options.signal.reason);
    else if (parent.#cancelsChildren && !options.skip) this.#cancel();
    else if (!options.skip) await this.#runWithHooks(body);
    await this.runChildren();
    this.#hasEnded = true;
    const isFaulty = this.errors.length > 0 || this.#hasFailedChild;
    if (report.record(this, isFaulty, performance.now() - began)) parent.#hasFailedChild = true;
  }
}

/** @type {(args: any[]) => [string, Record<string, any>, Function]} Each of a name, options and a function may be left out. */
function describe(args) {
  const [name, options, fn] = ['string', 'object', 'function'].map((type) => args.find((arg) => typeof arg === type));
  return [name ?? (fn?.name || '<anonymous>'), options ?? {}, fn ?? (() => {})];
}

module.exports = { HOOKS, Test, describe, owners };
