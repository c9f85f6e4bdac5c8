// How a worker's failures and exit codes reach its parent.
const { showAll, start } = require('./workers/run.cjs');

const classy = start(() => {
  class Custom extends TypeError {
    get code() {
      return 'INHERITED';
    }
  }
  throw new Custom('custom', { cause: Object.assign(new Error('inner'), { code: 'INNER' }) });
});
const many = start(() => Promise.any([Promise.reject(1), Promise.reject(2)]));
const seen = [];
classy.on(
  'error',
  (error) =>
    (seen[0] = [error instanceof TypeError, error.constructor.name, error.code, error.cause.code, typeof error.stack]),
);
many.on('error', (error) => (seen[1] = error.errors));

showAll([
  classy,
  start(() => {
    setImmediate(() => {
      throw Object.assign(new Error('named'), { name: 'Mine', code: 1, skipped() {} });
    });
  }),
  start(() => {
    throw 0;
  }),
  start(() => {
    throw undefined;
  }),
  start(() => {
    throw { plain: true };
  }),
  start(() => {
    throw { method() {} };
  }),
  start(() => {
    throw Symbol('thrown');
  }),
  start(() => Promise.reject(new RangeError('rejected'))),
  start(() => require('fs').readFileSync('/no/such')),
  start(({ parentPort }) => {
    let message;
    process.on('uncaughtException', (error) => (message = error.message));
    process.on('exit', () => parentPort.postMessage(message));
    setImmediate(() => {
      throw new Error('handled');
    });
  }),
  start(({ parentPort }) => {
    try {
      process.exit(300);
    } finally {
      parentPort.postMessage('finally');
    }
  }),
  start(({ parentPort }) => {
    process.exitCode = 4;
    process.on('beforeExit', (code) => parentPort.postMessage(code));
  }),
  start(({ parentPort }) => {
    for (const call of [() => process.chdir('/'), () => process.abort(), () => process.umask(0)]) {
      try {
        call();
      } catch (error) {
        parentPort.postMessage(error.code);
      }
    }
    try {
      (function deeper() {
        deeper();
      })();
    } catch (error) {
      parentPort.postMessage(error.name);
    }
  }),
]).then(() => console.log(seen));
