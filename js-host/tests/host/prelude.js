// What generated scripts call. It takes the clock out of their order: whatever starts a timer waits until that is
// overdue, so every pass finds all timers due, and no two deadlines tie.

globalThis.$ = (() => {
  const builtin = process.getBuiltinModule;
  const lines = [];
  const handles = [];
  const rejected = [];
  const restarts = [];
  const cell = new Int32Array(new SharedArrayBuffer(4));
  let refreshesLeft = 4;
  let hasSignalled = false;

  const log = (line) => lines.push(line);
  const outwait = (delay) => Atomics.wait(cell, 0, 0, delay + 1.5);
  const pick = (list, number) => list.at(-1 - (number % list.length));

  function keep(handle, delay) {
    handles.push({ handle, delay });
    if (delay) outwait(delay);
  }

  function clear({ handle, delay }) {
    (delay ? clearTimeout : clearImmediate)(handle);
  }

  const channels = [0, 1].map(() => {
    const { port1, port2 } = new MessageChannel();
    const bodies = [];
    port1.on('message', () => {
      if (bodies.length === 1) port1.unref();
      bodies.shift()();
    });
    port1.unref();
    return (body) => {
      bodies.push(body);
      port1.ref();
      port2.postMessage(0);
    };
  });

  const connectToNothing = () => builtin('net').connect(`${process.argv[1]}.missing`);

  /** What is left would race with the file call. */
  function alone(start) {
    handles.forEach(clear);
    process.removeAllListeners('SIGUSR2').on('SIGUSR2', () => {});
    start();
  }

  process.on('SIGUSR2', () => {});
  process.on('beforeExit', () => {
    log('beforeExit');
    restarts.shift()?.();
  });
  process.on('exit', (code) => console.log([...lines, `exit ${code}`].join('\n')));

  return {
    log,
    handleErrors() {
      process.on('uncaughtException', (error, origin) => log(`caught ${error.message} ${origin}`));
      process.on('unhandledRejection', (error) => log(`unhandled ${error.message}`));
      process.on('rejectionHandled', () => log('handled late'));
    },

    restart: (how, body) => restarts.push(() => how(body)),
    atOnce: (body) => body(),
    afterStat: (body) => alone(() => builtin('fs').stat('.', body)),
    afterStatPromise: (body) => alone(() => builtin('fs/promises').stat('.').then(body)),

    tick: (body) => process.nextTick(body),
    microtask: (body) => queueMicrotask(body),
    reaction: (body) => Promise.resolve().then(body),
    async afterAwaits(body) {
      await null;
      await Promise.resolve();
      body();
    },
    immediate: (body) => keep(setImmediate(body)),
    immediatePromise: (body) => builtin('timers/promises').setImmediate().then(body),
    timeout: (delay) => (body) => keep(setTimeout(body, delay), delay),
    interval: (delay) => (body) => {
      let runs = 0;
      const timer = setInterval(() => {
        outwait(delay);
        if (++runs === 2) clearInterval(timer);
        body();
      }, delay);
      keep(timer, delay);
    },
    sleep: (delay) => (body) => {
      builtin('timers/promises').setTimeout(delay).then(body);
      outwait(delay);
    },
    abortedSleep(body) {
      const controller = new AbortController();
      builtin('timers/promises').setTimeout(1, 0, { signal: controller.signal }).catch(body);
      controller.abort();
      outwait(1);
    },
    message: (number) => channels[number],
    refusal: (body) => connectToNothing().on('error', body),
    closing: (body) =>
      connectToNothing()
        .on('error', () => {})
        .on('close', body),
    /** Once, since a second signal may or may not share a poll with the first. */
    signal(body) {
      if (hasSignalled) return;
      hasSignalled = true;
      process.once('SIGUSR2', body).kill(process.pid, 'SIGUSR2');
    },

    clear: (number) => handles.length > 0 && clear(pick(handles, number)),
    ref: (number) => pick(handles, number)?.handle.ref(),
    unref: (number) => pick(handles, number)?.handle.unref(),
    refresh(number) {
      const { handle, delay } = pick(handles, number) ?? {};
      if (!delay || refreshesLeft-- <= 0) return;
      handle.refresh();
      outwait(delay);
    },
    reject: () => rejected.push(Promise.reject(new Error(`rejection ${rejected.length}`))),
    handleRejection: (number) => pick(rejected, number)?.catch((error) => log(`handled ${error.message}`)),
  };
})();
