// Node in the comparison. `src/lib.rs` has the protocol.
'use strict';
const fs = require('node:fs');
const net = require('node:net');

const FILE_SIZE = 4096;
const FAR_MS = 60000;
const [workload, nArg, kArg, path] = process.argv.slice(2);
const n = Number(nArg);
const k = Number(kArg);

const statusBytes = (field) => fs.readFileSync('/proc/self/status', 'utf8').split(field)[1].match(/\d+/)[0] * 1024;
const delayMs = (i) => 1 + (((i % 1000) * 7919) % 1000);

let before;
let finished = 0;

function start() {
  before = { rss: statusBytes('VmRSS'), cpu: process.cpuUsage(), wall: process.hrtime.bigint() };
}

function done() {
  if (++finished < n) return;
  const wall = process.hrtime.bigint() - before.wall;
  const { user, system } = process.cpuUsage(before.cpu);
  fs.writeSync(1, `${n} ${(user + system) * 1000} ${wall} ${statusBytes('VmHWM') - before.rss}\n`);
  process.exit(0);
}

function chain(defer) {
  const step = () => { done(); defer(step); };
  defer(step);
}

function atOnce(defer) {
  for (let i = 0; i < n; i++) defer(done);
}

// k lanes, each with one operation in flight.
function lanes(operation) {
  let started = 0;
  for (let i = 0; i < k; i++) {
    const buffer = Buffer.allocUnsafe(2 * FILE_SIZE);
    const next = () => { if (started++ < n) operation(buffer, after); };
    const after = (error, size) => {
      if (error || size !== FILE_SIZE) throw error ?? new Error('wrong size');
      done();
      next();
    };
    next();
  }
}

const workloads = {
  timers() {
    for (let i = 0; i < n; i++) setTimeout(done, delayMs(i));
  },
  churn() {
    for (let i = 0; i < k; i++) setTimeout(done, FAR_MS + delayMs(i));
    start();
    for (let i = 0; i < n; i++) {
      clearTimeout(setTimeout(done, FAR_MS + delayMs(i)));
      done();
    }
  },
  chain: () => chain(setImmediate),
  burst: () => atOnce(setImmediate),
  tick: () => chain(process.nextTick),
  spawn() {
    const resolved = Promise.resolve();
    atOnce((callback) => resolved.then(callback));
  },
  read: () => lanes((buffer, after) => fs.open(path, 'r', (error, fd) => {
    if (error) throw error;
    fs.read(fd, buffer, 0, buffer.length, 0, (error, size) => fs.close(fd, () => after(error, size)));
  })),
  stat: () => lanes((_, after) => fs.stat(path, (error, stats) => after(error, stats?.size))),
  echo() {
    const server = net.createServer({ noDelay: true }, (socket) => {
      socket.on('data', (data) => socket.write(data)).on('error', () => {});
    });
    server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () => console.log(`${server.address().port}`));
    setTimeout(process.exit, 60000);
  },
};

if (!Object.hasOwn(workloads, workload)) process.exit(2);
start();
workloads[workload]();
