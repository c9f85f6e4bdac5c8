// throws, rejects and their negations, with each kind of expectation.
const assert = require('node:assert');

const describe = (error) => console.log(`[${error.code} ${error.operator} ${error.generatedMessage}] ${error.message}`);

function report(method, ...args) {
  try {
    assert[method](...args);
    console.log('passed');
  } catch (error) {
    describe(error);
  }
}

function fails() {
  throw Object.assign(new TypeError('bad input'), { code: 'E_BAD', details: { at: 1 } });
}

const met = [undefined, TypeError, Error, /bad/, () => true, { message: /^bad/, details: { at: 1 } }, 'a message'];
const unmet = [RangeError, /good/, function isFine() {}, { code: 'E_OTHER', name: /Type/ }, new Error('bad input')];
for (const expected of [...met, ...unmet, {}, 5, 'bad input']) report('throws', fails, expected);
report('throws', fails, /good/, 'mine');
for (const args of [[], [TypeError], [TypeError, 'mine'], ['mine']]) report('throws', () => {}, ...args);
report('throws', 5);
for (const args of [[], [TypeError, 'mine'], [RangeError], [{}]]) report('doesNotThrow', fails, ...args);

const rejecting = async () => fails();
const settle = (promise) => promise.then(() => console.log('passed'), describe);

async function main() {
  for (const source of [rejecting, async () => {}, fails, () => 1, 5]) {
    await settle(assert.rejects(source, TypeError));
    await settle(assert.doesNotReject(source));
  }
  assert.rejects(rejecting()).then(() => console.log('settled'));
  for (let turn = 0; turn < 4; turn++) console.log('turn', await turn);
}

main();
