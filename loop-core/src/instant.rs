//! The loop's clock.

use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

/// A reading of a loop's clock. Arithmetic on it saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant {
    nanos: u64,
}

impl Instant {
    /// Where a backend's clock starts to count.
    pub const ORIGIN: Self = Self { nanos: 0 };

    /// Where a deadline saturates. No timer is due then.
    pub(crate) const NEVER: Self = Self { nanos: u64::MAX };

    /// The time since `earlier`, or zero if that is later.
    #[inline]
    pub fn duration_since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.nanos.saturating_sub(earlier.nanos))
    }

    #[inline]
    pub(crate) fn plus_millis(self, millis: u64) -> Self {
        Self { nanos: self.nanos.saturating_add(millis.saturating_mul(1_000_000)) }
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        Self { nanos: self.nanos.saturating_add(duration.as_nanos().try_into().unwrap_or(u64::MAX)) }
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self { nanos: self.nanos.saturating_sub(duration.as_nanos().try_into().unwrap_or(u64::MAX)) }
    }
}

impl AddAssign<Duration> for Instant {
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl SubAssign<Duration> for Instant {
    fn sub_assign(&mut self, duration: Duration) {
        *self = *self - duration;
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.duration_since(earlier)
    }
}

#[inline]
pub(crate) fn round_up_to_millis(duration: Duration) -> u64 {
    duration.as_secs().saturating_mul(1000).saturating_add(duration.subsec_nanos().div_ceil(1_000_000).into())
}
