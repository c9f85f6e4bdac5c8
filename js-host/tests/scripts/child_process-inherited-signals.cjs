// A launcher may leave signals ignored. The script and its children behave as if it had not.
const { spawn, spawnSync } = require('child_process');
const { once } = require('events');

async function inner() {
  console.log('spawnSync', spawnSync('sh', ['-c', 'exit 3']).status);
  console.log('spawn', await once(spawn('sh', ['-c', 'exit 4']), 'exit'));
  console.log('a child that signals itself', spawnSync('sh', ['-c', 'kill -HUP $$']).signal);
  const holder = setInterval(() => {}, 1000);
  const heard = once(process, 'SIGUSR2');
  process.kill(process.pid, 'SIGUSR2');
  console.log('heard', (await heard)[0]);
  clearInterval(holder);
}

const launcher = 'trap "" CHLD HUP USR2; exec "$0" "$1" inner';
if (process.argv[2] === 'inner') inner();
else spawnSync('bash', ['-c', launcher, process.execPath, __filename], { stdio: 'inherit' });
