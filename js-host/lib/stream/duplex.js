// Duplex: a stream with both sides.

const { defineMembers, inherit, initialize, refuseWebStreams } = require('./base');
const { Readable, addReadSide } = require('./readable');
const { WRITE_HOOKS, addWriteSide, writableMembers } = require('./writable');

/** @param {{ isEnabled: boolean, reset(): void }} side */
function disable(side) {
  side.isEnabled = false;
  side.reset();
}

/** @type {any} */
const Duplex = function Duplex(options) {
  if (!(this instanceof Duplex)) return new /** @type {any} */ (Duplex)(options);
  const settings = options ?? {};
  initialize(this, settings, ['read', ...WRITE_HOOKS], (life) => {
    addReadSide(this, life, settings, 'readable');
    addWriteSide(this, life, settings, 'writable');
    this.allowHalfOpen = settings.allowHalfOpen !== false;
    if (settings.readable === false) disable(life.reader);
    if (settings.writable === false) disable(life.writer);
  });
};
inherit(Duplex, Readable);
refuseWebStreams(Duplex);
defineMembers(Duplex, writableMembers);

/** @type {(body: any) => any} */
Duplex.from = (body) => require('./duplex_from').duplexFrom(body, 'body');

module.exports = { Duplex };
