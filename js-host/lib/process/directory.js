// The working directory.

const thread = require('../internal/thread');
const native = require('../native');

/** @type {(thrown: unknown, syscall: string, ...paths: string[]) => Error} */
function failed(thrown, syscall, ...paths) {
  const { asFailure, fileError } = require('../internal/system_error');
  return fileError(asFailure(thrown), syscall, ...paths);
}

/** @type {() => string} */
function cwd() {
  try {
    return String(native.cwd());
  } catch (thrown) {
    throw failed(thrown, 'uv_cwd');
  }
}

/** @type {(directory: string) => void} */
function chdir(directory) {
  if (!thread.isMainThread) {
    const { coded } = require('../internal/errors');
    throw coded(TypeError, 'ERR_WORKER_UNSUPPORTED_OPERATION', 'process.chdir() is not supported in workers');
  }
  require('../internal/check').string(directory, 'directory');
  try {
    native.chdir(directory);
  } catch (thrown) {
    throw failed(thrown, 'chdir', cwd(), directory);
  }
}

module.exports = { chdir, cwd };
