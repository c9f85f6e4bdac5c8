// `performance`, on the loop's clock.

const { absent } = require('./internal/errors');

const eventLoopUtilization = require('./perf_hooks/utilization').utilizationOf(() => require('./native').loopTimes());
const uptime = require('./process').uptime;

const performance = {
  /** @type {() => number} */
  now: () => uptime() * 1000,
  timeOrigin: Date.now() - uptime() * 1000,
  eventLoopUtilization,
  ...absent('performance', ['mark', 'measure', 'timerify', 'getEntries', 'getEntriesByName']),
};

module.exports = {
  eventLoopUtilization,
  performance,
  /** @type {() => object} */
  createHistogram: () => new (require('./perf_hooks/histogram').Histogram)(),
  ...absent('perf_hooks', ['PerformanceObserver', 'monitorEventLoopDelay']),
};
