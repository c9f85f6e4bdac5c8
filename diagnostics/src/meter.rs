//! Collecting metrics. The clock is read when the phase changes, and not for each callback.

use crate::pool::PoolMeter;
use crate::{Distribution, Metrics, PhaseMetrics};
use phaseloop_core::Phase;
use phaseloop_core::time::Instant;
use std::sync::Arc;
use std::time::Duration;

/// Delay is sampled in time and not by turn, or a million quick turns would hide a slow one. No timer is needed: each
/// poll accounts for the samples that fell since the last.
const SAMPLE_PERIOD: Duration = Duration::from_millis(1);

const PHASES: [Phase; 8] = {
    use Phase::*;
    [Main, Pending, Poll, Check, Close, Timers, BeforeExit, Exit]
};

pub(crate) struct Meter {
    began: Instant,
    turns: u64,
    delay: Distribution,
    next_sample: Instant,
    phases: [PhaseMetrics; PHASES.len()],
    /// A place in `phases`, or none while the loop rests.
    current: Option<usize>,
    since: Instant,
    pub(crate) pool: Arc<PoolMeter>,
}

impl Meter {
    pub(crate) fn new(now: Instant, pool: Arc<PoolMeter>) -> Self {
        let phases = PHASES.map(|phase| PhaseMetrics { phase, time: Duration::ZERO, callbacks: 0 });
        let (delay, next_sample) = (Distribution::new(), now + SAMPLE_PERIOD);
        Self { began: now, turns: 0, delay, next_sample, phases, current: None, since: now, pool }
    }

    #[inline]
    pub(crate) fn enter(&mut self, phase: Phase, now: impl FnOnce() -> Instant) {
        if self.current.is_none_or(|current| PHASES[current] != phase) {
            self.settle(now());
            self.current = PHASES.iter().position(|&known| known == phase);
        }
    }

    #[inline]
    pub(crate) fn count_callback(&mut self) {
        self.current.into_iter().for_each(|current| self.phases[current].callbacks += 1);
    }

    pub(crate) fn poll(&mut self, now: Instant) {
        self.settle(now);
        self.sample_delay(now);
        self.enter(Phase::Poll, || now);
        self.turns += 1;
    }

    pub(crate) fn rest(&mut self, now: Instant) {
        self.settle(now);
        self.sample_delay(now);
        self.current = None;
    }

    pub(crate) fn read(&mut self, now: Instant) -> Metrics {
        self.settle(now);
        let (turns, delay, phases) = (self.turns, self.delay.clone(), self.phases.to_vec());
        Metrics { elapsed: now - self.began, turns, delay, phases, pool: self.pool.read() }
    }

    pub(crate) fn take(&mut self, now: Instant) -> Metrics {
        let metrics = Metrics { pool: self.pool.take(), ..self.read(now) };
        *self = Self { current: self.current, next_sample: self.next_sample, ..Self::new(now, self.pool.clone()) };
        metrics
    }

    /// Accounts for the time up to `now`.
    fn settle(&mut self, now: Instant) {
        let time = now - std::mem::replace(&mut self.since, now);
        match self.current {
            Some(current) => self.phases[current].time += time,
            None if self.next_sample <= now => {
                let samples = (now - self.next_sample).as_millis() as u64 + 1;
                self.delay.record(Duration::ZERO, samples);
                self.next_sample += Duration::from_millis(samples);
            }
            None => {}
        }
    }

    fn sample_delay(&mut self, now: Instant) {
        while self.next_sample < now {
            self.delay.record(now - self.next_sample, 1);
            self.next_sample += SAMPLE_PERIOD;
        }
    }
}
