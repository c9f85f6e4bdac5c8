// Child processes.

const { Buffer } = require('./buffer');
const { MAX_BUFFER, execFileSync, execSync, spawnSync } = require('./child_process/blocking');
const { ChildProcess, startChild } = require('./child_process/child');
const { argsAndOptions, checkMaxBuffer, plan, stdioChoices, word } = require('./child_process/plan');
const check = require('./internal/check');
const { normalizeEncoding } = require('./internal/encodings');
const { coded } = require('./internal/errors');
const timers = require('./timers');

/** @typedef {InstanceType<typeof ChildProcess>} Child */

/** @type {(file: string, args?: any, options?: any) => Child} */
function spawn(file, args, options) {
  return startChild(plan(file, ...argsAndOptions(args, options)));
}

/** @type {(modulePath: any, args?: any, options?: any) => Child} */
function fork(modulePath, ...rest) {
  const script = String(require('./fs/arguments').path(modulePath, 'modulePath'));
  if (typeof (rest[0] ?? []) !== 'object') check.array(rest[0], 'args');
  const [args, options] = argsAndOptions(rest[0], rest[1] ?? undefined);
  const {
    execPath = process.execPath,
    execArgv = process.execArgv,
    silent,
    stdio: given = silent ? 'pipe' : 'inherit',
  } = options;
  const stdio = Array.isArray(given) ? given : [...stdioChoices(given), 'ipc'];
  if (!stdio.includes('ipc')) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw coded(Error, 'ERR_CHILD_PROCESS_IPC_REQUIRED', message);
  }
  return spawn(execPath, [...execArgv, script, ...args], { ...options, stdio, shell: false });
}

/** Collects an output, up to a limit. The function gives all of it. */
function gather(child, name, { encoding, maxBuffer }, overflow) {
  const chunks = [];
  let room = maxBuffer ?? Infinity;
  if (encoding) child[name].setEncoding(encoding);
  child[name].on('data', (chunk) => {
    const length = Buffer.byteLength(chunk, encoding);
    chunks.push(length > room ? chunk.slice(0, room) : chunk);
    room -= length;
    if (room < 0) overflow(coded(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`));
  });
  return () => (child[name].readableEncoding ? chunks.join('') : Buffer.concat(chunks));
}

/** The arguments, the options and the callback, any of which may be left out. */
function execArguments(rest) {
  const args = Array.isArray(rest[0] ?? []) ? rest.shift() : undefined;
  const options = typeof rest[0] === 'function' ? undefined : rest.shift();
  const callback = rest.find((value) => value !== undefined && value !== null);
  if (callback !== undefined) check.func(callback, 'callback');
  return [...argsAndOptions(args ?? options, options ?? undefined), callback];
}

/** @type {(file: string, ...rest: any[]) => Child} */
function execFile(file, ...rest) {
  const [args, given, callback] = execArguments(rest);
  const options = { encoding: 'utf8', maxBuffer: MAX_BUFFER, ...given, stdio: 'pipe' };
  options.encoding = normalizeEncoding(options.encoding);
  checkMaxBuffer(options.maxBuffer);
  const planned = plan(file, args, options);
  const child = startChild({ ...planned, timeout: undefined });
  let problem;
  let isOver = false;
  const stopReading = () => [child.stdout, child.stderr].forEach((output) => output.destroy());
  const stop = (error) => {
    problem ??= error;
    stopReading();
    child.kill(planned.killSignal);
  };
  const outputs = ['stdout', 'stderr'].map((name) => gather(child, name, options, stop));
  const timer = planned.timeout && timers.setTimeout(stop, planned.timeout);
  const finish = (code, signal) => {
    if (isOver) return;
    isOver = true;
    timers.clearTimeout(timer);
    const [[stdout, stderr], cmd] = [outputs.map((all) => all()), [file, ...args].join(' ')];
    if (code !== 0)
      problem ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code, killed: child.killed, signal });
    callback?.(problem ? Object.assign(problem, { cmd }) : null, stdout, stderr);
  };
  return child.on('close', finish).on('error', (error) => {
    problem = error;
    stopReading();
    finish();
  });
}

/** @type {(command: string, options?: any, callback?: Function) => Child} */
function exec(command, options, callback) {
  if (typeof options === 'function') [options, callback] = [undefined, options];
  return execFile(word(command, 'command'), { ...options, shell: options?.shell || true }, callback);
}

for (const run of [exec, execFile]) {
  const promised = (...args) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const settle = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: Reflect.apply(run, undefined, [...args, settle]) });
  };
  Object.defineProperty(promised, 'name', { value: run.name });
  Object.defineProperty(run, Symbol.for('nodejs.util.promisify.custom'), { value: promised });
}

module.exports = { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
