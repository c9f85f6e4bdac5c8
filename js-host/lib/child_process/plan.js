// From the arguments of `spawn` and its kin to what the native call takes.

const arg = require('../fs/arguments');
const check = require('../internal/check');
const { coded, invalidArgType, invalidArgValue, notSupported, outOfRange } = require('../internal/errors');
const { signalName } = require('../process/signals');

/** @type {(value: unknown, name: string) => string} */
function word(value, name) {
  if (check.string(value, name).includes('\0'))
    throw invalidArgValue(name, value, 'must be a string without null bytes');
  return String(value);
}

/**
 * The arguments after the file, either of which may be left out.
 * @type {(args: any, options?: any) => [any[], Record<string, any>]}
 */
function argsAndOptions(args, options) {
  if (Array.isArray(args) || args === undefined || args === null)
    return [args ?? [], check.object(options ?? {}, 'options')];
  if (typeof args !== 'object') throw invalidArgType('args', 'of type object', args);
  return [[], args];
}

/** Null ignores a descriptor, a number shares one of ours, and 'pipe' or 'ipc' makes a socket. */
function route(choice, number) {
  if (choice === undefined || choice === null) return number < 3 ? 'pipe' : null;
  if (choice === 'ignore') return null;
  if (choice === 'inherit') return number;
  if (['pipe', 'overlapped', 'ipc'].includes(choice)) return choice === 'ipc' ? choice : 'pipe';
  if (typeof (choice.fd ?? choice) === 'number') return arg.fd(choice.fd ?? choice);
  if (typeof choice.pipe === 'function') throw notSupported("A socket or an unopened file as a child's stdio");
  throw invalidArgValue('stdio', choice);
}

function routes(stdio = 'pipe') {
  if (!Array.isArray(stdio) && !['pipe', 'overlapped', 'ignore', 'inherit'].includes(stdio))
    throw invalidArgValue('stdio', stdio);
  const choices = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  const all = Array.from({ length: Math.max(3, choices.length) }, (_, number) => route(choices[number], number));
  if (all.indexOf('ipc') !== all.lastIndexOf('ipc'))
    throw coded(Error, 'ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
  return all;
}

function environment(env, stdio) {
  const variables = [];
  // Inherited properties count too.
  for (const name in env) {
    const label = `options.env['${name}']`;
    if (env[name] !== undefined) variables.push([word(name, label), word(`${env[name]}`, label)]);
  }
  return stdio.includes('ipc') ? [...variables, ['NODE_CHANNEL_FD', `${stdio.indexOf('ipc')}`]] : variables;
}

/** @type {(file: unknown, args: unknown[], options: Record<string, any>) => import('../native').Plan & Record<string, any>} */
function plan(file, args, options) {
  if (word(file, 'file') === '') throw invalidArgValue('file', file, 'cannot be empty');
  const { shell, cwd, argv0, timeout, maxBuffer } = options;
  if (shell && shell !== true) word(shell, 'options.shell');
  if (timeout && !(Number.isInteger(timeout) && timeout >= 0))
    throw outOfRange('timeout', 'an unsigned integer', timeout);
  if (maxBuffer && !(typeof maxBuffer === 'number' && maxBuffer >= 0))
    throw outOfRange('options.maxBuffer', 'a positive number', maxBuffer);
  const words = [String(file), ...args.map((value, index) => word(String(value), `args[${index}]`))];
  const [program, ...rest] = shell ? [shell === true ? '/bin/sh' : shell, '-c', words.join(' ')] : words;
  const id = (name) =>
    options[name] === undefined || options[name] === null
      ? undefined
      : check.integer(options[name], `options.${name}`, 0, 2 ** 31 - 1);
  const stdio = routes(options.stdio ?? undefined);
  return {
    file: program,
    argv0: word(argv0 ?? program, 'options.argv0'),
    args: rest,
    cwd: cwd ? arg.path(cwd, 'options.cwd') : undefined,
    env: environment(options.env ?? process.env, stdio),
    detached: check.boolean(options.detached ?? false, 'options.detached'),
    uid: id('uid'),
    gid: id('gid'),
    stdio,
    timeout: timeout || undefined,
    killSignal: signalName(options.killSignal ?? 'SIGTERM'),
    signal: check.signal(options.signal, 'options.signal'),
  };
}

/**
 * The error for a child that could not start, or that had to be ended.
 * @type {(failure: import('../native').Failure, syscall: string, plan: import('../native').Plan) => Error & Record<string, any>}
 */
function spawnError(failure, syscall, { file, args }) {
  const { callError } = require('../internal/system_error');
  return Object.assign(callError(failure, `${syscall} ${file}`), { path: file, spawnargs: args });
}

module.exports = { argsAndOptions, plan, spawnError };
