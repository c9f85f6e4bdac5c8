// The methods of the global console, and of a console over other streams.
const { Console } = require('node:console');

const { log, group, groupEnd, count } = console;
group('outer', 1);
log('two\nlines', { a: 'x'.repeat(70), b: 1 });
console.groupCollapsed();
console.info('%s!', 'info');
groupEnd();
groupEnd();
groupEnd();
count();
count('a');
count();
console.countReset();
count();
console.dir({ a: { b: 1 } }, { depth: 0 });
console.dir('quoted');
log(log.name, console instanceof Console, String(console));

const sink = (name) => ({ write: (text) => log(name, JSON.stringify(text.replace(/[\d.]+ms/, 'TIME'))) });
const own = new Console({ stdout: sink('out'), stderr: sink('err'), ignoreErrors: false, groupIndentation: 4 });
own.group('group');
own.debug(1);
own.warn('warn');
own.assert(true, 'unseen');
own.assert(false);
own.assert(false, 'got %d', 2);
own.assert(false, { a: 1 });
own.time();
own.timeLog(undefined, 'extra');
own.timeEnd();
Error.stackTraceLimit = 0;
own.trace('at %s', 'x');
new Console({ stdout: sink('colors'), colorMode: true, ignoreErrors: false }).log(1, 'a');

for (const options of [undefined, { stdout: sink(), stderr: 1 }, { stdout: sink(), colorMode: 'yes' }]) {
  try {
    log(new Console(options));
  } catch (error) {
    log(error.code, error.message);
  }
}
