// After a throw, a signal's listener comes before the ticks that were left.
process.on('uncaughtException', () => console.log('caught'));
process.once('beforeExit', () => {
  process.once('SIGUSR2', () => console.log('signal')).kill(process.pid, 'SIGUSR2');
  process.nextTick(console.log, 'tick');
  throw new Error('from beforeExit');
});
