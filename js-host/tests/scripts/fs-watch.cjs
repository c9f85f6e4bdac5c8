const { on, once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');

const root = fs.mkdtempSync(`${os.tmpdir()}/watch-`);

(async () => {
  const watcher = fs.watch(root);
  const changes = on(watcher, 'change');
  const hear = async (wanted) => {
    while (String((await changes.next()).value) !== wanted);
    console.log(wanted);
  };
  fs.writeFileSync(`${root}/a`, '');
  await hear('rename,a');
  fs.appendFileSync(`${root}/a`, 'x');
  await hear('change,a');
  fs.renameSync(`${root}/a`, `${root}/b`);
  await hear('rename,b');
  watcher.close();
  await once(watcher, 'close');
  await Promise.try(fs.watch, `${root}/missing`).catch((error) => console.log(error.code, error.syscall));

  const poller = fs.watchFile(`${root}/c`, { interval: 2 }, () => {});
  console.log((await once(poller, 'change'))[0].size);
  fs.renameSync(`${root}/b`, `${root}/c`);
  console.log((await once(poller, 'change')).map((stats) => stats.size));
  fs.unwatchFile(`${root}/c`);
  fs.rmSync(root, { recursive: true });
})();
