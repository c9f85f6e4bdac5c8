// Children that the script waits for.

const { Buffer } = require('../buffer');
const arg = require('../fs/arguments');
const { coded, notSupported } = require('../internal/errors');
const { asFailure } = require('../internal/system_error');
const native = require('../native');
const { argsAndOptions, checkMaxBuffer, launch, plan, spawnError, word } = require('./plan');

const MAX_BUFFER = 1024 * 1024;

/** @type {(file: string, args?: any, options?: any) => Record<string, any>} */
function spawnSync(file, ...rest) {
  const [args, options] = argsAndOptions(rest[0], rest[1]);
  const { input, encoding, maxBuffer = MAX_BUFFER } = options;
  const planned = plan(file, args, { ...options, signal: undefined });
  checkMaxBuffer(maxBuffer);
  if (planned.stdio.includes('ipc'))
    throw coded(Error, 'ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');
  if (planned.source) throw notSupported('A socket as the input of a synchronous child');
  const decodes = encoding && encoding !== 'buffer';
  const bytes = input ? arg.data(input, decodes ? encoding : undefined, 'options.stdio[0]') : undefined;
  let pid, status, outputs, failure;
  try {
    [pid, status, outputs, failure] = launch(planned, (attempt) =>
      native.spawnSync(attempt, bytes, planned.timeout, maxBuffer ?? Infinity, planned.killSignal),
    );
  } catch (thrown) {
    [pid, failure] = [0, asFailure(thrown)];
  }
  const output = outputs?.map((data) =>
    !data ? null : decodes ? Buffer.from(data).toString(encoding) : Buffer.from(data),
  );
  return {
    ...(failure && { error: spawnError(failure, 'spawnSync', planned) }),
    status: typeof status === 'number' ? status : null,
    signal: typeof status === 'string' ? status : null,
    output: output ?? null,
    pid,
    stdout: output?.[1],
    stderr: output?.[2],
  };
}

/** Gives the output of a child that must succeed. */
function outputOf(command, file, args, options) {
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length > 0) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const message = `Command failed: ${command}${result.stderr?.length > 0 ? `\n${result.stderr}` : ''}`;
  throw Object.assign(result.error ?? new Error(message), result);
}

/** @type {(file: string, args?: any, options?: any) => any} */
function execFileSync(file, ...rest) {
  const [args, options] = argsAndOptions(rest[0], rest[1] ?? undefined);
  return outputOf([file, ...args].join(' '), file, args, options);
}

/** @type {(command: string, options?: any) => any} */
function execSync(command, options) {
  return outputOf(command, word(command, 'command'), [], { ...options, shell: options?.shell || true });
}

module.exports = { MAX_BUFFER, execFileSync, execSync, spawnSync };
