// How `console.timeEnd` and `console.timeLog` write a duration.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** @type {(milliseconds: number) => string} */
function formatDuration(milliseconds) {
  if (milliseconds < SECOND) return `${Number(milliseconds.toFixed(3))}ms`;
  const seconds = ((milliseconds % MINUTE) / SECOND).toFixed(3);
  if (milliseconds < MINUTE) return `${seconds}s`;
  const clock = `${Math.floor((milliseconds % HOUR) / MINUTE)}:${seconds.padStart(6, '0')}`;
  if (milliseconds < HOUR) return `${clock} (m:ss.mmm)`;
  return `${Math.floor(milliseconds / HOUR)}:${clock.padStart(9, '0')} (h:mm:ss.mmm)`;
}

module.exports = { formatDuration };
