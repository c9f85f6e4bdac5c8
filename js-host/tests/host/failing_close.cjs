// Each way to close a file, where `close` fails for every descriptor from 100 up.
const fs = require('fs');
const { promisify } = require('util');

const file = `${process.argv[2]}/file`;
const open = () => fs.openSync(file, 'w');
for (let count = 0; count < 100; count++) open();

const cases = {
  writeFile: () => promisify(fs.writeFile)(file, 'data'),
  writeFileSync: async () => fs.writeFileSync(file, 'data'),
  appendFile: () => promisify(fs.appendFile)(file, 'data'),
  close: () => promisify(fs.close)(open()),
  closeSync: async () => fs.closeSync(open()),
  'promises.writeFile': () => fs.promises.writeFile(file, 'data'),
  'promises.writeFile in chunks': () => fs.promises.writeFile(file, ['da', 'ta']),
  'handle.close': async () => (await fs.promises.open(file, 'w')).close(),
  stream: () => new Promise((resolve, reject) => fs.createWriteStream(file).on('error', reject).on('close', resolve).end('data')),
  'after a failed write': () => promisify(fs.writeFile)(file, 'data', { flag: 'r' }),
};

(async () => {
  for (const [name, attempt] of Object.entries(cases)) console.log(name, await attempt().then(() => 'saved', (error) => error.code));
})();
