// A throw from an interval that has cleared itself leaves no list to come back to, so the next list runs undrained.
const busy = (ms) => { for (const end = Date.now() + ms; Date.now() < end;); };
process.on('uncaughtException', (error) => console.log('caught', error.message));
const interval = setInterval(() => {
  clearInterval(interval);
  process.nextTick(() => console.log('tick'));
  throw new Error('interval');
}, 1);
busy(3);
setTimeout(() => console.log('timer'), 2);
busy(5);
