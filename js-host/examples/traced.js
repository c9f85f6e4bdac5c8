// A timer that hashes on the pool and then on the loop: `phaseloop-js --trace trace.json traced.js`.
const { pbkdf2, pbkdf2Sync } = require('node:crypto');

const hash = ['password', 'salt', 100_000, 8, 'sha256'];

setTimeout(() => {
  pbkdf2(...hash, () => setImmediate(() => pbkdf2Sync(...hash)));
  pbkdf2(...hash, () => {});
}, 5);
