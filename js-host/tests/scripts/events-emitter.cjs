// EventEmitter: order of listeners, changes during an emit, errors, warnings and old-style use.
const EventEmitter = require('node:events');

function attempt(action) {
  try {
    action();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

const emitter = new EventEmitter();
const named = (name) => Object.defineProperty((...args) => console.log(name, ...args), 'name', { value: name });
const [first, second, third] = ['first', 'second', 'third'].map(named);
emitter.on('removeListener', (name, listener) => console.log('removed', name, (listener.listener ?? listener).name));
emitter.on('newListener', (name, listener) => console.log('adding', name, listener.name, emitter.listenerCount(name)));
emitter.on('a', first).once('a', second).prependOnceListener('a', third).prependListener('a', first);
console.log(emitter.listeners('a'), emitter.rawListeners('a')[1].listener, emitter.listenerCount('a', first));
console.log(emitter.emit('a', 1, 2), emitter.emit('b'), emitter.eventNames());
emitter.once('b', second).emit('b');
emitter.removeAllListeners();
console.log(emitter.eventNames());

emitter.on('change', () => emitter.off('change', first).on('change', second)).on('change', first);
emitter.emit('change', 1);
emitter.emit('change', 2);

emitter.on(EventEmitter.errorMonitor, (error) => console.log('monitor', String(error)));
for (const error of [new RangeError('bad'), 'text', { a: 1 }, undefined]) attempt(() => emitter.emit('error', error));
attempt(() => emitter.on('a', 1));
attempt(() => emitter.setMaxListeners(-1));
attempt(() => (EventEmitter.defaultMaxListeners = 'many'));
attempt(() => new EventEmitter({ captureRejections: 1 }));

function Old() {
  EventEmitter.call(this);
}
Object.setPrototypeOf(Old.prototype, EventEmitter.prototype);
for (const old of [new Old(), Object.create(Old.prototype), Object.assign({}, EventEmitter.prototype)]) {
  console.log(old.emit('x'), old.getMaxListeners(), old.once('x', first).emit('x', 'old'), old.listenerCount('x'));
}

process.removeAllListeners('warning').on('warning', (warning) => console.log(warning.name, warning.message));
const crowded = new EventEmitter().setMaxListeners(1);
for (const listener of [first, second, third]) crowded.on('x', listener);

const capturing = new EventEmitter({ captureRejections: true });
capturing.on('error', (error) => console.log('captured', error));
capturing.on('x', () => Promise.reject('rejection')).emit('x');
const custom = new EventEmitter({ captureRejections: true });
custom[Symbol.for('nodejs.rejection')] = (...args) => console.log('custom', args);
custom.on('x', () => Promise.reject('rejection')).emit('x', 1);
