// parseArgs: values, tokens and refusals.
const { parseArgs } = require('node:util');

const options = {
  force: { type: 'boolean', short: 'f' },
  out: { type: 'string', short: 'o' },
  tag: { type: 'string', multiple: true, default: ['none'] },
};

function parse(line, config) {
  try {
    console.log(JSON.stringify(parseArgs({ args: line.split(' '), options, ...config })));
  } catch (error) {
    console.log(error.code, error.message);
  }
}

parse('-f --out a --tag=x --tag y');
parse('-fox -fo y --no-force - -- -f', { tokens: true, allowPositionals: true, allowNegative: true });
parse('-xy --z=1=2 --force=3 word --out', { tokens: true, strict: false });
for (const line of ['--what', 'word', '--out', '--force=1', '--out -f', '-o --force', '--no-force']) parse(line);
parse('-x', { allowPositionals: true });
for (const option of [1, {}, { type: 'string', short: 'ab' }, { type: 'string', multiple: true, default: [1] }]) {
  parse('--a', { options: { a: option } });
}
