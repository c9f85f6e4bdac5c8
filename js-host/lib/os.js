// Facts about the machine.

const { absent } = require('./internal/errors');
const native = require('./native');

/** @type {() => { uid: number, gid: number, username: string, homedir: string, shell: string }} */
function userInfo() {
  const { failureOf, callError } = require('./internal/system_error');
  const user = native.user();
  if (!user) throw callError(failureOf('ENOENT'), 'uv_os_get_passwd');
  const [uid, gid, username, homedir, shell] = user;
  return { uid, gid, username, homedir, shell };
}

/** @type {() => string} */
function tmpdir() {
  const { TMPDIR, TMP, TEMP } = process.env;
  return (TMPDIR || TMP || TEMP || '/tmp').replace(/(.)\/$/, '$1');
}

/** @type {(() => string)[]} */
const [type, hostname, release, version, machine] = [0, 1, 2, 3, 4].map((index) => () => native.uname()[index]);

module.exports = {
  EOL: '\n',
  devNull: '/dev/null',
  constants: require('./os/constants'),
  /** @type {() => string} */
  arch: () => process.arch,
  /** @type {() => string} */
  platform: () => process.platform,
  /** @type {() => number} */
  availableParallelism: () => native.parallelism(),
  /** @type {() => { model: string, speed: number }[]} */
  cpus: () => native.cpus().map(([model, speed]) => ({ model, speed })),
  /** @type {() => 'LE' | 'BE'} */
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 'LE' : 'BE'),
  /** @type {() => number} */
  totalmem: () => native.memory()[0],
  /** @type {() => number} */
  freemem: () => native.memory()[1],
  /** @type {() => string} */
  homedir: () => process.env.HOME ?? userInfo().homedir,
  /** @type {() => number[]} */
  loadavg: () => native.loadAverage(),
  /** @type {() => number} */
  uptime: () => native.uptime(),
  hostname,
  machine,
  release,
  tmpdir,
  type,
  userInfo,
  version,
  ...absent('os', ['getPriority', 'networkInterfaces', 'setPriority']),
};
