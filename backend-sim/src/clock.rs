//! Virtual time, in nanoseconds since the world began.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

pub(crate) const MICROSECOND: u64 = 1000;

/// 2030-01-01, so that real files are older than all that a program writes.
const EPOCH: Duration = Duration::from_secs(1_893_456_000);

/// Only the thread whose turn it is moves it.
#[derive(Default)]
pub(crate) struct Clock(AtomicU64);

impl Clock {
    pub(crate) fn now(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn after(&self, time: u64) -> u64 {
        self.now().saturating_add(time)
    }

    pub(crate) fn advance(&self, time: u64) {
        self.advance_to(self.after(time));
    }

    pub(crate) fn advance_to(&self, time: u64) {
        self.0.store(time.max(self.now()), Relaxed);
    }
}

pub(crate) fn date(time: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + EPOCH + Duration::from_nanos(time)
}

pub(crate) fn nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// The time that something takes which a program can repeat without waiting. Once it has been repeated so often that
/// the program must be spinning, it takes longer, so that the spinning ends soon.
pub(crate) struct Cost {
    pub(crate) usual: u64,
    pub(crate) patience: u64,
    pub(crate) spinning: u64,
}

impl Cost {
    pub(crate) const READING: Self = Self { usual: MICROSECOND, patience: 1000, spinning: 20 * MICROSECOND };
    pub(crate) const TURN: Self = Self { usual: 5 * MICROSECOND, patience: 1000, spinning: 100 * MICROSECOND };
    pub(crate) const BLOCKING_CALL: Self = Self { usual: 5 * MICROSECOND, patience: 1000, spinning: 20 * MICROSECOND };
    pub(crate) const STEP: Self = Self { usual: 0, patience: 10_000, spinning: MICROSECOND };
}
