// Files, with promises.

const { absent } = require('../internal/errors');
const arg = require('./arguments');
const descriptors = require('./descriptors');
const directories = require('./directories');
const { FileHandle, isChunkSource } = require('./file_handle');
const { formsOf, promiseForm } = require('./steps');
const wholeFiles = require('./whole_files');

/** These forms take no descriptors. */
const pathOnlyForm = (operation) =>
  promiseForm(function* (path, ...rest) {
    return yield* operation(arg.path(path), ...rest);
  });

const whole = formsOf(wholeFiles, pathOnlyForm);
const openDescriptor = promiseForm(descriptors.operations.open);

/** @type {(path: any, flags?: string | number, mode?: number) => Promise<InstanceType<typeof FileHandle>>} */
const open = async (path, flags, mode) => new FileHandle(await openDescriptor(path, flags, mode));

/** @type {(name: string, flag: string) => (file: any, data: any, options?: any) => Promise<void>} */
const writer = (name, flag) => (file, data, options) => {
  if (file instanceof FileHandle) return file[name](data, options);
  if (!isChunkSource(data)) return whole[name](file, data, options);
  return open(file, options?.flag ?? flag, options?.mode).then((handle) =>
    handle[name](data, options).then(
      () => handle.close(),
      // An error from closing must not hide the first.
      (error) => Promise.allSettled([handle.close()]).then(() => Promise.reject(error)),
    ),
  );
};

module.exports = {
  ...formsOf({ ...require('./paths').operations, ...directories.operations, ...require('./copy') }, promiseForm),
  ...absent('fs.promises', ['glob', 'lchmod', 'lutimes', 'statfs']),
  /** @type {(path: any, options?: any) => AsyncGenerator<object>} */
  watch: (path, options) => require('./watch').changes(path, options),
  constants: require('./constants').constants,
  /** @type {(prefix: any, options?: any) => Promise<AsyncDisposable & { path: string, remove(): Promise<void> }>} */
  mkdtempDisposable: (prefix, options) =>
    promiseForm(directories.disposableDirectory)(prefix, options, promiseForm, Symbol.asyncDispose),
  open,
  truncate: whole.truncate,
  /** @type {(file: any, options?: any) => Promise<any>} */
  readFile: (file, options) => (file instanceof FileHandle ? file.readFile(options) : whole.readFile(file, options)),
  writeFile: writer('writeFile', 'w'),
  appendFile: writer('appendFile', 'a'),
};
