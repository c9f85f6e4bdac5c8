// In a simulation, the engine's clock and its random numbers follow the seed.

const { simulatedDate, simulatedRandom } = require('../native');

const now = () => Math.floor(simulatedDate());
const random = () => simulatedRandom();

Math.random = random;
Date.now = now;
globalThis.Date = new Proxy(Date, {
  apply: (Class) => String(new Class(now())),
  construct: (Class, args, Subclass) => Reflect.construct(Class, args.length > 0 ? args : [now()], Subclass),
});
Date.prototype.constructor = Date;
