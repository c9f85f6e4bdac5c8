// A timeout that threw has fired like any other, so after a late clear a refresh makes it hold the loop once more.
process.on('uncaughtException', () => console.log('caught'));
process.on('beforeExit', () => console.log('beforeExit'));
const timeout = setTimeout(() => {
  throw new Error('from the timeout');
}, 1);
process.once('beforeExit', () => {
  clearTimeout(timeout);
  timeout.refresh();
});
