//! Following calls through the pool.

use crate::time::Time;
use crate::trace::PoolCall;
use crate::{Distribution, PoolMetrics, lock};
use phaseloop_core::time::Instant;
use phaseloop_scheduler::Probe;
use std::sync::{Arc, Mutex};

pub(crate) struct PoolMeter(Mutex<PoolMetrics>);

impl PoolMeter {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(afresh(0))))
    }

    pub(crate) fn read(&self) -> PoolMetrics {
        lock(&self.0).clone()
    }

    pub(crate) fn take(&self) -> PoolMetrics {
        let metrics = &mut *lock(&self.0);
        std::mem::replace(metrics, afresh(metrics.queue_depth))
    }
}

fn afresh(queue_depth: usize) -> PoolMetrics {
    let (time_queued, time_running) = (Distribution::new(), Distribution::new());
    PoolMetrics { queue_depth, deepest_queue: queue_depth, time_queued, time_running }
}

pub(crate) struct PoolProbe {
    time: Time,
    meter: Option<Arc<PoolMeter>>,
    traced: Option<PoolCall>,
    stage: Stage,
}

enum Stage {
    New,
    Queued(Instant),
    Running(Instant),
}

impl PoolProbe {
    pub(crate) fn new(time: Time, meter: Option<Arc<PoolMeter>>, traced: Option<PoolCall>) -> Self {
        Self { time, meter, traced, stage: Stage::New }
    }

    fn update(&self, change: impl FnOnce(&mut PoolMetrics)) {
        if let Some(meter) = &self.meter {
            change(&mut lock(&meter.0));
        }
    }
}

impl Probe for PoolProbe {
    fn queued(&mut self) {
        self.stage = Stage::Queued(self.time.now());
        self.update(|pool| {
            pool.queue_depth += 1;
            pool.deepest_queue = pool.deepest_queue.max(pool.queue_depth);
        });
    }

    fn started(&mut self) {
        let (Stage::Queued(queued), now) = (&self.stage, self.time.now()) else { return };
        self.update(|pool| {
            pool.queue_depth -= 1;
            pool.time_queued.record(now - *queued, 1);
        });
        self.traced.iter_mut().for_each(|call| call.start(now));
        self.stage = Stage::Running(now);
    }
}

impl Drop for PoolProbe {
    fn drop(&mut self) {
        match self.stage {
            Stage::New => {}
            Stage::Queued(_) => self.update(|pool| pool.queue_depth -= 1),
            Stage::Running(started) => {
                let now = self.time.now();
                self.update(|pool| pool.time_running.record(now - started, 1));
                self.traced.take().into_iter().for_each(|call| call.end(now));
            }
        }
    }
}
