// A timeout that clears itself drops its list, so after its throw the next list runs with no drain.
const busy = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); };
process.on('uncaughtException', () => console.log('caught'));
const first = setTimeout(() => {
  clearTimeout(first);
  process.nextTick(console.log, 'tick');
  throw new Error('from the first');
}, 2);
busy(5);
setTimeout(console.log, 1, 'second');
busy(5);
