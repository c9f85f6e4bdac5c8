// A throw from a module body is reported a fixed number of microtasks later.
let steps = 0;
process.on('uncaughtException', () => console.log('caught after', steps));
(async () => {
  for (; steps < 10; steps++) await null;
})();
throw new Error('module');
