//! Names the line that blocks, starves or holds a loop, and measures and traces it.
//!
//! All of it is off until `Builder::diagnostics` or an environment variable switches it
//! on, except [`holders`], which always works.

mod episode;
mod meter;
mod metrics;
mod monitor;
mod offenders;
mod pool;
mod pulse;
mod report;
mod settings;
mod stack;
mod teller;
mod time;
mod trace;
mod watchdog;

pub use metrics::{Distribution, Metrics, PhaseMetrics, PoolMetrics};
pub use monitor::{metrics, take_metrics};
pub use phaseloop_core::diagnostics::{Activity, Holder, HolderKind, Holders, Plain, Site, blocking_call, holders};
pub use phaseloop_stacks::Frame;
pub use report::{BlockingCall, Repeats, Report, Stall};
pub use settings::{Diagnostics, parse_duration};
pub use stack::Stack;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No user code runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
