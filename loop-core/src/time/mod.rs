//! Timers, as callbacks and as futures.
//!
//! A delay is rounded up to whole milliseconds, and is at least one. It counts from the call, and it is a minimum:
//! a timer is never early. One too long for the clock, which spans 584 years, never ends. Only [`sleep_until`] is not rounded.

mod interval;
mod sleep;
mod timer;

pub use crate::instant::Instant;
pub use interval::{Interval, interval};
pub use sleep::{Elapsed, Sleep, Timeout, sleep, sleep_until, timeout};
pub use timer::{Timer, set_interval, set_timeout};

use crate::state::current;
use std::time::Duration;

/// Reads the current loop's clock, which is virtual in a simulation.
#[track_caller]
pub fn now() -> Instant {
    current::get("now").now()
}

impl Instant {
    /// The time since this reading, by the current loop's clock.
    #[track_caller]
    pub fn elapsed(self) -> Duration {
        current::get("Instant::elapsed").now() - self
    }
}
