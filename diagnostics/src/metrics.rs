//! A loop's figures.

use hdrhistogram::Histogram;
use phaseloop_core::Phase;
use std::fmt;
use std::time::Duration;

/// What a loop has done since it was made, or since [`take_metrics`](crate::take_metrics).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Metrics {
    /// The time that they cover.
    pub elapsed: Duration,
    /// How many turns began.
    pub turns: u64,
    /// How long an event would have waited for the next poll, for one in each millisecond.
    pub delay: Distribution,
    /// Each phase, in the order of a run.
    pub phases: Vec<PhaseMetrics>,
    /// The threads for jobs, files and lookups. A file call that io_uring makes itself is not counted.
    pub pool: PoolMetrics,
}

/// One phase, with the drains that follow its callbacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PhaseMetrics {
    /// Which.
    pub phase: Phase,
    /// The time in it, except for waiting.
    pub time: Duration,
    /// Its callbacks, ticks, microtasks, polls of tasks and engine jobs.
    pub callbacks: u64,
}

/// A loop's pool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolMetrics {
    /// How many calls are waiting for a thread.
    pub queue_depth: usize,
    /// The most that have been.
    pub deepest_queue: usize,
    /// How long each call waited.
    pub time_queued: Distribution,
    /// How long each ran, once it has ended.
    pub time_running: Distribution,
}

impl Metrics {
    /// The share of the time in which the loop was neither waiting nor between two runs, from 0 to 1.
    pub fn utilisation(&self) -> f64 {
        let busy: Duration = self.phases.iter().map(|phase| phase.time).sum();
        busy.div_duration_f64(self.elapsed.max(Duration::from_nanos(1)))
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { elapsed, turns, delay, phases, pool }, percent) = (self, self.utilisation() * 100.0);
        writeln!(f, "  {turns} turns in {elapsed:.1?}, {percent:.1}% busy\n  loop delay    {delay}")?;
        for PhaseMetrics { phase, time, callbacks } in phases.iter().filter(|phase| !phase.time.is_zero()) {
            writeln!(f, "  {phase:<14}{time:.1?}, {callbacks} callbacks")?;
        }
        let PoolMetrics { queue_depth, deepest_queue, time_queued, time_running } = pool;
        writeln!(f, "  pool          {} calls, {queue_depth} waiting, at most {deepest_queue}", time_running.count())?;
        write!(f, "  time queued   {time_queued}\n  time running  {time_running}")
    }
}

/// Many durations, each kept to within 1%. With none, each figure is zero.
#[derive(Clone)]
pub struct Distribution(Histogram<u64>);

impl Distribution {
    pub(crate) fn new() -> Self {
        Self(Histogram::new(2).expect("two digits are a valid precision"))
    }

    pub(crate) fn record(&mut self, duration: Duration, count: u64) {
        // This fails only past a century.
        _ = self.0.record_n(duration.as_nanos().try_into().unwrap_or(u64::MAX), count);
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// The one that `percent` of them, from 0 to 100, do not exceed.
    pub fn percentile(&self, percent: f64) -> Duration {
        Duration::from_nanos(self.0.value_at_percentile(percent))
    }

    /// Their mean.
    pub fn mean(&self) -> Duration {
        Duration::from_nanos(self.0.mean() as u64)
    }

    /// The longest.
    pub fn max(&self) -> Duration {
        Duration::from_nanos(self.0.max())
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [p50, p90, p99] = [50.0, 90.0, 99.0].map(|percent| self.percentile(percent));
        write!(f, "p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {:.1?}", self.max())
    }
}

impl fmt::Debug for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Distribution({} values: {self})", self.count())
    }
}
