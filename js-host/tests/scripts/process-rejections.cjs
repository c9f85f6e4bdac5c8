// Rejections that no one handles, with values that are not errors.

const reasons = [1, 'text', null, undefined, Symbol('name'), 5n, -0, { a: 1 }, [1], new Map(), Object.create(null)];
reasons.push(new (class Order {})(), new Date(0), Object.create(new Error('inherited')), Buffer.alloc(1), { stack: 1 });
reasons.push({ toString: () => console.log('this must not run') });

process.on('uncaughtException', (error, origin) => {
  console.log(origin, error.code, error.message?.split('reason ')[1]);
  setImmediate(next);
});

function next() {
  if (reasons.length > 0) return void Promise.reject(reasons.shift());
  Promise.reject('first');
  const second = Promise.reject('second');
  process.on('rejectionHandled', () => console.log('handled late'));
  process.on('unhandledRejection', (reason) => second.catch(() => {}) && console.log(reason));
}
next();

process.on('exit', () => {
  process.nextTick(console.log, 'no tick runs');
  Promise.reject(`during the exit: ${process._exiting}`);
});
