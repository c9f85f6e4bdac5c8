//! Timers, as callbacks and as futures.
//!
//! A delay is rounded up to whole milliseconds, and is at least one. It counts from the call, and it is a minimum:
//! a timer is never early. One too long for the clock, which spans 584 years, never ends.

mod instant;
mod interval;
mod lists;
mod sleep;
mod timer;

pub use instant::{Instant, now};
pub use interval::{Interval, interval};
pub use sleep::{Elapsed, Sleep, Timeout, sleep, timeout};
pub use timer::{Timer, set_interval, set_timeout};

pub(crate) use instant::round_up_to_millis;
pub(crate) use lists::{ListKey, TimerLists};
pub(crate) use timer::Action;
