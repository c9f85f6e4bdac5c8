// Files, with promises.

const { absent } = require('../internal/errors');
const descriptors = require('./descriptors');
const { FileHandle, isChunkSource } = require('./file_handle');
const { formsOf, promiseForm } = require('./steps');
const wholeFiles = require('./whole_files');

const whole = formsOf(wholeFiles, promiseForm);
const openDescriptor = promiseForm(descriptors.operations.open);

/** @type {(path: any, flags?: string | number, mode?: number) => Promise<InstanceType<typeof FileHandle>>} */
const open = async (path, flags, mode) => new FileHandle(await openDescriptor(path, flags, mode));

/** @type {(name: string, flag: string) => (file: any, data: any, options?: any) => Promise<void>} */
const writer = (name, flag) => (file, data, options) => {
  if (file instanceof FileHandle) return file[name](data, options);
  if (!isChunkSource(data)) return whole[name](file, data, options);
  return open(file, options?.flag ?? flag, options?.mode).then((handle) =>
    handle[name](data, options).finally(() => handle.close()),
  );
};

module.exports = {
  ...formsOf({ ...require('./paths').operations, ...require('./directories') }, promiseForm),
  ...absent('fs.promises', ['glob', 'lutimes', 'statfs', 'watch']),
  constants: require('./constants').constants,
  open,
  truncate: whole.truncate,
  /** @type {(file: any, options?: any) => Promise<any>} */
  readFile: (file, options) => (file instanceof FileHandle ? file.readFile(options) : whole.readFile(file, options)),
  writeFile: writer('writeFile', 'w'),
  appendFile: writer('appendFile', 'a'),
};
