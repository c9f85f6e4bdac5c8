// EventTarget, Event and the abort classes.
process.on('uncaughtException', (error) => console.log('uncaught', error.message));

class Target extends EventTarget {}
const target = new Target();
const report = (event) => console.log(event.type, event.eventPhase, event.currentTarget === target, event.detail);
target.addEventListener('a', () => {
  throw new Error('from a listener');
});
target.addEventListener('a', report);
target.addEventListener('a', report);
target.addEventListener('a', { handleEvent: (event) => event.preventDefault() }, { once: true });
const event = new CustomEvent('a', { cancelable: true, detail: 7 });
console.log(target.dispatchEvent(event), event.defaultPrevented, event.eventPhase, event.currentTarget, event.target);

const remover = new AbortController();
target.addEventListener('b', report, { signal: remover.signal });
target.addEventListener('b', (each) => each.stopImmediatePropagation());
target.addEventListener('b', () => console.log('never'));
target.dispatchEvent(new Event('b'));
remover.abort();
target.dispatchEvent(new Event('b'));

target.addEventListener('c', () => target.addEventListener('c', () => console.log('added in the dispatch')));
target.dispatchEvent(new Event('c'));
target.addEventListener('d', () => target.addEventListener('d', () => console.log('added before the last')));
target.addEventListener('d', () => console.log('last'));
target.dispatchEvent(new Event('d'));

const mistakes = [
  () => new Event(),
  () => new AbortSignal(),
  () => target.addEventListener('a'),
  () => target.addEventListener('a', 1),
  () => target.dispatchEvent({}),
  () => AbortSignal.any([1]),
  () => AbortSignal.timeout(-1),
  () => AbortSignal.abort().throwIfAborted(),
];
for (const mistake of mistakes) {
  try {
    mistake();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

const controller = new AbortController();
const follower = AbortSignal.any([AbortSignal.any([controller.signal]), new AbortController().signal]);
follower.onabort = () => console.log('follower', follower.reason);
controller.signal.onabort = () => console.log('replaced');
controller.signal.addEventListener('abort', () => console.log('listener'));
controller.signal.onabort = (abort) => console.log('handler', abort.isTrusted, follower.aborted);
controller.abort('reason');
controller.abort('again');
console.log(controller, String(follower));

const timeout = AbortSignal.timeout(1);
const keepAlive = setTimeout(() => {}, 60_000);
timeout.onabort = () => {
  console.log(timeout.reason.name, timeout.reason.message);
  clearTimeout(keepAlive);
};
AbortSignal.timeout(60_000).onabort = () => console.log('kept the process alive');
