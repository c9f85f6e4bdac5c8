// A timeout that is cleared after it has fired can be refreshed: it holds the loop again, and calls nothing.
const timer = setTimeout(() => console.log('fired'), 1);
process.on('beforeExit', () => console.log('beforeExit'));
process.once('beforeExit', () => {
  clearTimeout(timer);
  timer.refresh();
});
