// The environment, the clocks, the exit code and the list of active resources.
const attempt = (f) => {
  try {
    console.log(f());
  } catch (error) {
    console.log(error.name, error.code);
  }
};
const active = () => process.getActiveResourcesInfo().filter((kind) => /Timeout|Immediate|FSReq/.test(kind));
Object.assign(process.env, { A_NUMBER: 1, A_NULL: null });
console.log([process.env.A_NUMBER, process.env.A_NULL], delete process.env.A_NULL, 'A_NULL' in process.env, `${process}`);
const [then, big] = [process.hrtime(), process.hrtime.bigint()];
const [seconds, nanos] = process.hrtime(then);
console.log(seconds >= 0, nanos >= 0 && nanos < 1e9, process.hrtime.bigint() >= big, process.uptime() > 0);
console.log(require('perf_hooks').performance === performance, Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 5000);
console.log(Object.keys(process.memoryUsage()), Object.keys(process.cpuUsage()), process.kill(process.pid, 0));
for (const code of ['x', 1.5, {}, '2', null]) attempt(() => ((process.exitCode = code), process.exitCode));
attempt(() => process.kill(process.pid, 'SIGNOTHING'));
attempt(() => process.kill('me'));
attempt(() => process.on('SIGKILL', () => {}));
attempt(() => process.chdir('/missing'));
attempt(() => process.hrtime([1]));
attempt(() => process.emitWarning(1));
attempt(() => (process.chdir('/'), process.cwd()));

const timer = setTimeout(() => {}, 1e6);
const interval = setInterval(() => {}, 1e6).unref();
setImmediate(() => {
  console.log(active().filter((kind) => kind !== 'FSReqCallback'));
  clearTimeout(timer);
  clearInterval(interval.ref());
  setTimeout(() => console.log(active().filter((kind) => kind !== 'FSReqCallback')));
});
require('fs').stat('.', () => {});
console.log(active());
process.on('exit', () => console.log(active()));
