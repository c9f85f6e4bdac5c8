// What a timer's own callback can do to it. Each case ends when the loop has nothing left.

const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;

const cases = {
  refreshed: [setTimeout, (timer, count) => count < 3 && timer.refresh()],
  'refreshed and unreferenced': [setTimeout, (timer) => timer.refresh().unref()],
  'referenced again': [setTimeout, (timer, count) => count < 3 && timer.unref().refresh().ref()],
  'refreshed and cleared by number': [setTimeout, (timer) => clearTimeout(+timer.refresh())],
  'cleared and refreshed': [setTimeout, (timer) => timer.close().refresh()],
  'made to repeat': [setTimeout, (timer, count) => (count < 3 ? (timer._repeat = 1) : timer.close())],
  'made to stop repeating': [setInterval, (timer, count) => count === 2 && (timer._repeat = null)],
  'given another interval': [setInterval, (timer, count) => (count < 3 ? (timer._repeat = 3) : timer.close())],
  'given no delay': [setInterval, (timer) => (timer._idleTimeout = -1)],
  'given no callback': [setInterval, (timer) => (timer._onTimeout = null)],
  'an interval that is unreferenced': [setInterval, (timer) => timer.unref()],
};

let previous;
const left = Object.entries(cases);
process.on('beforeExit', () => {
  previous?.close();
  if (left.length === 0) return;
  const [name, [start, act]] = left.shift();
  let count = 0;
  // With a long delay, one that is unreferenced cannot fire again before the loop notices.
  previous = start(
    function () {
      act(this, ++count);
      console.log(name, count, this.hasRef(), this._destroyed, timers());
    },
    name.includes('unreferenced') ? 200 : 1,
  );
});
