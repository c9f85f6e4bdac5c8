// The capture callback, the form of stacks and warnings, and standard output as a stream.
class Named extends Error {
  name = 'Named';
}
const traced = { name: 'Traced', message: 'plain' };
Error.captureStackTrace(traced);
for (const error of [new Named('one'), new DOMException('two', 'AbortError'), traced]) {
  const [heading, frame] = error.stack.split('\n');
  console.log(heading, /^ {4}at /.test(frame), error.stack.includes('process-errors.cjs:'));
}
process.on('warning', ({ name, message, code, detail }) => console.log(name, message, code, detail));
process.emitWarning('first');
process.emitWarning('second', 'Custom', 'C2');
process.emitWarning('third', { type: 'DeprecationWarning', code: 'C3', detail: 'more' });
process.emitWarning(new TypeError('fourth'));
process.on('uncaughtException', () => console.log('listener'));
process.setUncaughtExceptionCaptureCallback((error) => console.log('captured', error));
console.log(process.hasUncaughtExceptionCaptureCallback(), process.stdout.fd, process.stdout.isTTY);
process.stdout.write('6869', 'hex', () => console.log('written'));
process.stdout.write(Buffer.from('\n'));
setImmediate(() => {
  const { write } = process.stdout;
  process.stdout.write = (text) => write.call(process.stdout, text.toUpperCase());
  throw 'value';
});
