// Facts about the machine.

const { absent } = require('./internal/errors');
const native = require('./native');

/** @type {(options?: { encoding?: string }) => { uid: number, gid: number, username: any, homedir: any, shell: any }} */
function userInfo(options) {
  const { failureOf, callError } = require('./internal/system_error');
  const user = native.user();
  if (!user) throw callError(failureOf('ENOENT'), 'uv_os_get_passwd');
  const [uid, gid, ...names] = user;
  const [username, homedir, shell] = names.map((name) => require('./fs/arguments').encoded(name, options?.encoding));
  return { uid, gid, username, homedir, shell };
}

/** @type {() => { model: string, speed: number, times: Record<string, number> }[]} */
function cpus() {
  const allTimes = native.cpuTimes();
  return native.cpus().map(([model, speed], index) => {
    const [user = 0, nice = 0, sys = 0, idle = 0, , irq = 0] = allTimes[index] ?? [];
    return { model, speed, times: { user, nice, sys, idle, irq } };
  });
}

/** @type {() => Record<string, object[]>} */
function networkInterfaces() {
  /** @type {Record<string, object[]>} */
  const interfaces = {};
  for (const [name, address, netmask, prefix, mac, internal, scopeid] of native.interfaceAddresses()) {
    const family = scopeid === undefined ? 'IPv4' : 'IPv6';
    const entry = { address, netmask, family, mac, internal, cidr: `${address}/${prefix}` };
    (interfaces[name] ??= []).push(family === 'IPv4' ? entry : { ...entry, scopeid });
  }
  return interfaces;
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
  cpus,
  hostname,
  machine,
  networkInterfaces,
  release,
  tmpdir,
  type,
  userInfo,
  version,
  ...absent('os', ['getPriority', 'setPriority']),
};
