// The shapes of what os tells, and PBKDF2.
const crypto = require('node:crypto');
const os = require('node:os');
const { show } = require('./io/kit.cjs');

const types = (object) => Object.entries(object).map(([key, value]) => `${key}:${value?.constructor.name}`).join();

show(
  () => ['arch', 'platform', 'type', 'release', 'version', 'machine', 'hostname', 'homedir', 'tmpdir', 'endianness', 'uptime', 'totalmem', 'freemem', 'availableParallelism'].map((name) => typeof os[name]()).join(),
  () => [os.EOL, os.devNull, os.loadavg().length, os.freemem() <= os.totalmem()],
  () => [types(os.cpus()[0]), types(os.cpus()[0].times)],
  () => [types(os.userInfo()), types(os.userInfo({ encoding: 'buffer' }))],
  () => [os.constants.signals.SIGINT, os.constants.errno.ENOENT, os.constants.errno.EWOULDBLOCK === os.constants.errno.EAGAIN, typeof os.constants.errno.ENOTSUP, { ...os.constants.priority }],
  () => types(Object.values(os.networkInterfaces()).flat().find(({ cidr }) => cidr === '127.0.0.1/8')),
  () => { process.env.TMPDIR = '/some/where/'; return os.tmpdir(); },
  () => ['sha1', 'SHA256', 'sha-512', 'md5', 'RSA-SHA224', 'sha512-256', 'sha384'].map((digest) => crypto.pbkdf2Sync('p', 's', 2, 6, digest).toString('hex')),
  (done) => crypto.pbkdf2(new ArrayBuffer(2), Uint16Array.of(1), 1, 4, 'sha1', done),
  () => crypto.pbkdf2('p', 's', 1, 4, () => {}),
  () => crypto.pbkdf2('p', 's', 1, 4, 'sha1'),
  () => crypto.pbkdf2Sync(1, 's', 1, 4, 'sha1'),
  () => crypto.pbkdf2Sync('p', 's', 0, 4, 'sha1'),
  () => crypto.pbkdf2Sync('p', 's', 1, -1, 'sha1'),
  () => crypto.pbkdf2Sync('p', 's', 1, 1.5, 'sha1'),
  () => crypto.pbkdf2Sync('p', 's', 1, 4, 'none'),
);
