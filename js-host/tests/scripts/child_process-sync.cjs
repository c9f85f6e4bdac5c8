// spawnSync, execSync and execFileSync.
const { spawnSync, execSync, execFileSync } = require('child_process');

const tidy = ({ pid, error, ...rest }) => ({ pid: pid > 0, error: error && [error.message, error.code], ...rest });
const show = (...args) => console.log(tidy(spawnSync(...args)));
function attempt(run, ...args) {
  try {
    console.log(run(...args));
  } catch (error) {
    console.log(JSON.stringify(error.message), tidy(error));
  }
}

setImmediate(() => console.log('immediate'));
process.nextTick(() => console.log('tick'));
show('sh', ['-c', 'echo a; echo b >&2; exit 4']);
console.log(Object.keys(spawnSync('true')), Object.keys(spawnSync('no-such-program')));
for (const input of ['é', '', Buffer.from('b'), new Uint16Array([0x6261]), new DataView(new ArrayBuffer(1))]) {
  console.log(spawnSync('cat', { input }).stdout);
}
show('cat', { input: '6162', encoding: 'hex' });
show('cat', { input: 'a', stdio: ['ignore', 'pipe', 'ignore'] });
show('cat', { input: 'a\n', stdio: 'inherit' });
show('sh', ['-c', 'echo c >&3'], { stdio: [null, 'ignore', 1, 'pipe'], encoding: 'utf8' });
show('sh', ['-c', 'kill -INT $$'], { stdio: 'ignore' });
show('no-such-program', ['a'], { encoding: 'utf8' });
show('true', { cwd: '/no/such' });
show('sleep', ['9'], { timeout: 1, killSignal: 'SIGKILL' });
show('true', { timeout: 60000, maxBuffer: 0 });
console.log(spawnSync('cat', { input: Buffer.alloc(3e6), maxBuffer: Infinity }).stdout.length);
console.log(spawnSync('true', { input: Buffer.alloc(3e6) }).error?.code);
console.log(spawnSync('yes').error.code, spawnSync('printf', ['abcd'], { maxBuffer: 3 }).error.code);
attempt(execSync, 'echo a');
attempt(execSync, 'tr a b', { input: 'aa', encoding: 'utf8' });
attempt(execSync, 'echo inherited', { stdio: 'inherit' });
attempt(execSync, 'echo a; echo b >&2; exit 2', { encoding: 'utf8' });
attempt(execSync, 'exec sleep 9', { timeout: 1 });
attempt(execFileSync, 'pwd', { cwd: '/', encoding: 'utf8' });
attempt(execFileSync, 'false', ['a']);
attempt(execFileSync, 'no-such-program');
