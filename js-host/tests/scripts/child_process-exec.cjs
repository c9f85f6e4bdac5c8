// exec and execFile, with callbacks and with promises.
const { exec, execFile } = require('child_process');
const { promisify } = require('util');

const show = (run, ...args) =>
  new Promise((resolve) =>
    run(...args, (error, ...outputs) =>
      resolve(console.log(error && [error.name, error.message, { ...error }], outputs)),
    ),
  );

(async () => {
  await show(exec, 'echo é; echo b >&2');
  await show(exec, 'echo a; echo b >&2; exit 2');
  await show(exec, 'kill -9 $$', null);
  await show(exec, 'echo $A; pwd', { env: { A: 1 }, cwd: '/', shell: 'sh' });
  for (const encoding of ['buffer', null, undefined, 'hex', 'unknown']) await show(exec, 'printf é', { encoding });
  await show(exec, 'printf abcdef', { maxBuffer: 3 });
  await show(exec, 'printf abcdef >&2', { maxBuffer: 3, encoding: 'buffer' });
  await show(exec, 'printf abc', { maxBuffer: 3 });
  await show(exec, 'printf abc', { maxBuffer: 0 });
  await show(exec, 'printf abc', { maxBuffer: Infinity, stdio: 'inherit' });
  await show(execFile, 'echo');
  await show(execFile, 'echo', ['$A', '*']);
  await show(execFile, 'echo', undefined, undefined);
  await show(execFile, 'pwd', { cwd: '/' });
  await show(execFile, 'echo $((2 * 3))', { shell: true });
  await show(execFile, 'false', ['a', 'b']);
  await show(execFile, 'no-such-program', ['a']);
  await new Promise((resolve) => execFile('yes', (error, stdout) => resolve(console.log(error.code, stdout.length))));
  await new Promise((resolve) => exec('true').on('close', resolve));

  const sorting = promisify(exec)('sort');
  sorting.child.stdin.end('b\na\n');
  console.log(await sorting, promisify(exec).name);
  await promisify(execFile)('sh', ['-c', 'echo a; exit 1']).catch((error) => console.log({ ...error }));
  try {
    promisify(exec)(1).catch(() => console.log('rejected'));
  } catch (error) {
    console.log('thrown', error.code);
  }
  const all = await Promise.all(Array.from({ length: 20 }, (_, index) => promisify(execFile)('printf', [`${index}`])));
  console.log(all.map(({ stdout }) => stdout).join());
})();
