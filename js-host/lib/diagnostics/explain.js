// `--explain`: a line for each callback, as it starts.

const thread = require('../internal/thread');
const { position, printNote } = require('../native');

/** @typedef {import('./sites').Origin} Origin */

/** The loop's count of its calls into the script, at the last line. */
let announced;

/** @type {(describe: (isJob: boolean) => string) => void} */
function print(describe) {
  const [turn, phase, entry, isJob] = position();
  if (entry === announced) return;
  announced = entry;
  printNote(
    `--> ${thread.isMainThread ? '' : `worker ${thread.threadId}, `}turn ${turn}, ${phase}: ${describe(isJob)}`,
  );
}

/** @type {(origin: Origin) => string} */
const queued = ({ call, site }) => `${call} at ${site.text}`;

/** @type {(origin: Origin) => void} */
const announce = (origin) => print(() => queued(origin));

/**
 * For code that the host could not see start, once it does something.
 * @type {(running: Origin, here?: Origin) => void}
 */
const announceLate = (running, here) =>
  print((isJob) => (isJob && here ? `a microtask (await, or a module), now at ${here.site.text}` : queued(running)));

module.exports = { announce, announceLate };
