// One child's output is another's input, as in `a | b`.
const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const { text } = require('stream/consumers');
const { enterScratch } = require('./io/kit.cjs');

const sh = (script, ...stdio) => spawn('sh', ['-c', script], { stdio });
const source = (script) => sh(script, 'ignore', 'pipe', 'ignore');
const outcome = async (child) => [(await text(child.stdout)).trim(), child.exitCode ?? (await once(child, 'exit'))[0]];
const link = (first, second) => outcome(sh(second, source(first).stdout));

(async () => {
  enterScratch();
  console.log('late writer', await link('sleep 0.05; echo one', 'cat'));
  console.log('quick writer', await link('echo two', 'sleep 0.05; cat'));
  console.log('slow reader', await link('seq 300000', 'sleep 0.05; wc -l'));
  console.log('writer ends first', await link('seq 20000', 'read line; sleep 0.05; wc -l'));
  // Above 2, a descriptor does not block.
  const retry = 'until cat <&3; do sleep 0.01; done';
  console.log('descriptor 3', await outcome(sh(retry, 'ignore', 'pipe', 'ignore', source('echo three').stdout)));

  const late = sh('cat', 'pipe', 'pipe', 'ignore');
  await new Promise(setImmediate);
  const reader = sh('cat', late.stdout);
  late.stdin.end('four');
  console.log('in a later turn', await outcome(reader));

  const shared = source('seq 3');
  console.log('first line', await outcome(sh('read line; echo $line', shared.stdout)));
  console.log('second line', await outcome(sh('read line; echo $line', shared.stdout)));
  console.log('the rest', (await text(shared.stdout)).trim());

  const endless = source('exec yes');
  const head = sh('head -n 1', endless.stdout);
  endless.stdout.destroy();
  console.log('reader ends first', (await Promise.all([outcome(head), once(endless, 'close')]))[0]);

  sh('cat', source('echo five').stdout, fs.openSync('out', 'w'), 'ignore');
  const written = () => fs.readFileSync('out', 'utf8').trim();
  for (const end = Date.now() + 30000; Date.now() < end && !written(); );
  console.log('busy parent', written());
})();
