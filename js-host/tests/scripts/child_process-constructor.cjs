// A child that is made with `new`, and options that a call has no use for.
const { ChildProcess, spawn, spawnSync } = require('child_process');
const { once } = require('events');
const { text } = require('stream/consumers');

(async () => {
  const child = new ChildProcess();
  console.log(child.exitCode, child.signalCode, child.spawnfile, child.pid, child.killed, child.connected);
  for (const options of [undefined, {}, { file: 'sh', args: 'sh' }]) {
    try {
      child.spawn(options);
    } catch (error) {
      console.log(error.code, error.message);
    }
  }
  console.log(child.spawn({ file: '/bin/sh', args: ['name', '-c', 'echo $0 $A'], envPairs: ['A=b=c'] }));
  console.log(await Promise.all([text(child.stdout), once(child, 'close')]));

  const missing = new ChildProcess();
  console.log(missing.spawn({ file: '/missing' }), (await once(missing, 'error'))[0].code);

  console.log(await once(spawn('true', [], { maxBuffer: [1, 2] }), 'exit'));
  console.log(spawnSync('true', [], { signal: 'none' }).status);
})();
