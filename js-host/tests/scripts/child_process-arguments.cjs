// What spawn and its kin refuse at the call.
const { spawn, spawnSync, exec, execFile, execSync, execFileSync, fork } = require('child_process');
const { Readable } = require('stream');

const calls = [
  () => spawn(),
  () => spawn(''),
  () => spawn('a\0b'),
  () => spawn('true', 'a'),
  () => spawn('true', ['a\0']),
  () => spawn('true', [], 'a'),
  () => spawn('true', [], null),
  () => spawn('true', [], []),
  ...[
    { cwd: 1 },
    { cwd: 0 },
    { cwd: 'a\0' },
    { detached: 1 },
    { uid: 'a' },
    { gid: 1.5 },
    { shell: 1 },
    { shell: 0 },
    { argv0: 1 },
    { windowsHide: 1 },
    { windowsVerbatimArguments: 1 },
    { env: { a: '\0' } },
    { timeout: -1 },
    { timeout: '1' },
    { timeout: NaN },
    { timeout: 1.5 },
    { killSignal: 'NO' },
    { killSignal: 0 },
    { killSignal: {} },
    { signal: {} },
    { serialization: 'xml' },
    { stdio: 'no' },
    { stdio: 1 },
    { stdio: ['no'] },
    { stdio: [{}] },
    { stdio: [true] },
    { stdio: [new Readable()] },
    { stdio: ['ipc', 'ipc'] },
    { stdio: [900] },
  ].map((options) => () => spawn('true', options)),
  () => spawn('true', ['x'.repeat(300000)]),
  () => spawn('true', { cwd: __filename }),
  () => spawn('true').kill('NO'),
  () => spawnSync('true', { stdio: ['ipc'] }),
  () => spawnSync('true', { input: 1 }),
  () => spawnSync('true', { maxBuffer: -1 }),
  () => spawnSync('true', { maxBuffer: '1' }),
  () => spawnSync('true', { encoding: 'no' }),
  () => exec(),
  () => exec(''),
  () => exec('a\0'),
  () => exec('true', {}, 'a'),
  () => exec('true', { maxBuffer: NaN }),
  () => execFile('true', 'a'),
  () => execFile('true', [], 'a'),
  () => execFile('true', [], {}, 'a'),
  () => execSync(1),
  () => execFileSync(1),
  () => fork(),
  () => fork('a', 'b'),
  () => fork('a', [], 'b'),
  () => fork('a', { stdio: ['pipe'] }),
  () => fork('a', { stdio: 'no' }),
];
calls.forEach((call, index) => {
  try {
    call().on?.('error', (error) => console.log(index, 'later', error.code));
    console.log(index, 'accepted');
  } catch (error) {
    console.log(index, error.name, error.code, JSON.stringify(error.message.split(/[.\n]\s/)[0]));
  }
});
