// `performance`, on the loop's clock.

const { absent } = require('./internal/errors');

const uptime = require('./process').uptime;

const performance = {
  /** @type {() => number} */
  now: () => uptime() * 1000,
  timeOrigin: Date.now() - uptime() * 1000,
  ...absent('performance', ['mark', 'measure', 'timerify', 'eventLoopUtilization', 'getEntries', 'getEntriesByName']),
};

module.exports = {
  performance,
  /** @type {() => object} */
  createHistogram: () => new (require('./perf_hooks/histogram').Histogram)(),
  ...absent('perf_hooks', ['PerformanceObserver', 'monitorEventLoopDelay']),
};
