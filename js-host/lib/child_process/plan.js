// From the arguments of `spawn` and its kin to what the native call takes.

const arg = require('../fs/arguments');
const check = require('../internal/check');
const { coded, invalidArgType, invalidArgValue, notSupported, outOfRange } = require('../internal/errors');
const { asFailure, callError, codeOf } = require('../internal/system_error');
const { signalName } = require('../process/signals');

const isGiven = (value) => value !== undefined && value !== null;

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
function argsAndOptions(args, options = {}) {
  if (Array.isArray(args) || !isGiven(args)) return [args ?? [], check.object(options, 'options')];
  if (typeof args !== 'object') throw invalidArgType('args', 'of type object', args);
  return [[], args];
}

/** Null ignores a descriptor, a number or a socket's handle shares one of ours, and a string makes a socket. */
function route(choice, number) {
  if (!isGiven(choice)) return number < 3 ? 'pipe' : null;
  if (choice === 'ignore') return null;
  if (choice === 'inherit') return number;
  if (['pipe', 'overlapped', 'ipc'].includes(choice)) return choice === 'ipc' ? choice : 'pipe';
  if (typeof (choice.fd ?? choice) === 'number') return arg.fd(choice.fd ?? choice);
  if (typeof choice === 'string') {
    const message = `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${choice}'`;
    throw coded(TypeError, 'ERR_INVALID_SYNC_FORK_INPUT', message);
  }
  const { LEND, SET_ASIDE } = require('../net/socket');
  const aside = choice[SET_ASIDE]?.();
  if (aside) return aside;
  const handle = choice[LEND]?.();
  if (!handle) throw invalidArgValue('stdio', choice);
  if (!choice.readable || number === 1 || number === 2) return handle;
  // The loop reads ahead on any other socket, so a child that shared it would miss data.
  if (number === 0) return 'relay';
  throw notSupported("A readable socket as a child's descriptor above 2");
}

/** @type {(stdio: any) => any[]} */
function stdioChoices(stdio) {
  if (Array.isArray(stdio)) return stdio;
  if (!['pipe', 'overlapped', 'ignore', 'inherit'].includes(stdio)) throw invalidArgValue('stdio', stdio);
  return [stdio, stdio, stdio];
}

function routes(choices) {
  const all = Array.from({ length: Math.max(3, choices.length) }, (_, number) => route(choices[number], number));
  if (all.indexOf('ipc') !== all.lastIndexOf('ipc'))
    throw coded(Error, 'ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
  return all;
}

function environment(env) {
  const variables = [];
  // Inherited properties count too.
  for (const name in env) {
    if (env[name] === undefined) continue;
    const label = `options.env['${name}']`;
    // A child takes the first '=' for the end of the name.
    const [ownName, ...rest] = `${word(name, label)}=${word(`${env[name]}`, label)}`.split('=');
    if (ownName) variables.push([ownName, rest.join('=')]);
  }
  return variables;
}

function channelVariables(stdio, serialization) {
  check.oneOf(serialization, 'options.serialization', [undefined, 'json', 'advanced']);
  if (!stdio.includes('ipc')) return [];
  return [
    ['NODE_CHANNEL_FD', `${stdio.indexOf('ipc')}`],
    ['NODE_CHANNEL_SERIALIZATION_MODE', serialization ?? 'json'],
  ];
}

function commandLine(file, args, shell) {
  if (word(file, 'file') === '') throw invalidArgValue('file', file, 'cannot be empty');
  const words = [file, ...args.map((value, index) => word(String(value), `args[${index}]`))];
  if (isGiven(shell) && typeof shell !== 'boolean' && typeof shell !== 'string') {
    throw invalidArgType('options.shell', 'one of type boolean or string', shell);
  }
  return shell ? [shell === true ? '/bin/sh' : word(shell, 'options.shell'), '-c', words.join(' ')] : words;
}

function identity(id, name) {
  if (!isGiven(id)) return undefined;
  if (id !== (id | 0)) throw invalidArgType(name, 'int32', id);
  return id >>> 0;
}

/**
 * Only the calls that collect the output heed this option.
 * @type {(maxBuffer: unknown) => void}
 */
function checkMaxBuffer(maxBuffer) {
  if (isGiven(maxBuffer) && !(typeof maxBuffer === 'number' && maxBuffer >= 0))
    throw outOfRange('options.maxBuffer', 'a positive number', maxBuffer);
}

/** @type {(options: Record<string, any>) => Record<string, any>} */
function limits({ timeout, killSignal, signal }) {
  if (isGiven(timeout) && !(Number.isInteger(timeout) && timeout >= 0))
    throw outOfRange('timeout', 'an unsigned integer', timeout);
  if (isGiven(killSignal) && typeof killSignal !== 'string' && typeof killSignal !== 'number')
    throw invalidArgType('options.killSignal', 'one of type string or number', killSignal);
  return {
    timeout: timeout || undefined,
    killSignal: signalName(killSignal ?? 'SIGTERM'),
    signal: check.signal(signal, 'options.signal'),
  };
}

/** @type {(file: unknown, args: unknown[], options: Record<string, any>) => import('../native').Plan & Record<string, any>} */
function plan(file, args, options) {
  const { cwd, serialization } = options;
  const [program, ...rest] = commandLine(file, args, options.shell);
  for (const name of ['detached', 'windowsHide', 'windowsVerbatimArguments']) {
    check.boolean(options[name] ?? false, `options.${name}`);
  }
  const stdio = routes(stdioChoices(options.stdio ?? 'pipe'));
  return {
    file: program,
    argv0: word(options.argv0 ?? program, 'options.argv0'),
    args: rest,
    cwd: isGiven(cwd) && cwd !== '' ? arg.path(cwd, 'options.cwd') : undefined,
    env: [...environment(options.env ?? process.env), ...channelVariables(stdio, serialization)],
    detached: Boolean(options.detached),
    uid: identity(options.uid, 'options.uid'),
    gid: identity(options.gid, 'options.gid'),
    stdio,
    source: stdio[0] === 'relay' ? options.stdio[0] : undefined,
    serialization,
    ...limits(options),
  };
}

/**
 * Starts a child. As in Node, a file that the system cannot run is taken for a shell script.
 * @type {<T>(plan: import('../native').Plan, start: (plan: import('../native').Plan) => T) => T}
 */
function launch(plan, start) {
  try {
    return start(plan);
  } catch (thrown) {
    if (codeOf(asFailure(thrown)) !== 'ENOEXEC') throw thrown;
    return start({
      ...plan,
      file: '/bin/sh',
      argv0: '/bin/sh',
      args: ['-c', 'exec "$0" "$@"', plan.file, ...plan.args],
    });
  }
}

/**
 * The error for a child that could not start, or that had to be ended.
 * @type {(failure: import('../native').Failure, syscall: string, plan: import('../native').Plan) => Error & Record<string, any>}
 */
function spawnError(failure, syscall, { file, args }) {
  return Object.assign(callError(failure, `${syscall} ${file}`), { path: file, spawnargs: args });
}

module.exports = { argsAndOptions, checkMaxBuffer, launch, plan, spawnError, stdioChoices, word };
