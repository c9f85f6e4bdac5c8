//! Names the line that blocks, starves or holds a loop, and measures and traces it.
//!
//! All of it is off until [`Builder::diagnostics`](crate::Builder::diagnostics) or an environment variable switches it
//! on, except [`holders`], which always works.
//!
//! ```
//! use phaseloop::diagnostics::{Diagnostics, Report};
//! use std::time::Duration;
//!
//! let (sender, reports) = std::sync::mpsc::channel();
//! let diagnostics = Diagnostics::new().watchdog().on_report(move |report| _ = sender.send(report));
//! phaseloop::Builder::new().diagnostics(diagnostics).build()?.run(|| {
//!     let Ok(Report::Blocked(stall)) = reports.recv() else { panic!() };
//!     assert!(stall.duration >= Duration::from_millis(100));
//! })?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod meter;
mod metrics;
mod monitor;
mod offenders;
mod pool;
mod pulse;
mod report;
mod settings;
mod trace;
mod watchdog;

pub use metrics::{Distribution, Metrics, PhaseMetrics, PoolMetrics, metrics, take_metrics};
pub use phaseloop_core::diagnostics::{Activity, Holder, HolderKind, Holders, Plain, Site, blocking_call, holders};
pub use report::{BlockingCall, Repeats, Report, Stall};
pub use settings::{Diagnostics, parse_duration};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No user code runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
