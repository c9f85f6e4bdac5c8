//! Waiting without sleeping, for as long as that pays.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{hint, thread};

/// The bounds of a spin.
const SHORTEST: Duration = Duration::from_micros(5);
const LONGEST: Duration = Duration::from_micros(50);

/// How long a sleeping thread takes to wake on this machine, in nanoseconds. It is a few microseconds on bare metal, and
/// tens of them in some virtual machines. It starts low, since spins that always succeed would never correct it.
static WAKE_UP: AtomicU64 = AtomicU64::new(SHORTEST.as_nanos() as u64);

pub(crate) fn note_wake_up(took: Duration) {
    WAKE_UP.store((WAKE_UP.load(Relaxed) * 7 + took.min(LONGEST).as_nanos() as u64) / 8, Relaxed);
}

/// A spin that outlasts a wake-up has cost more than sleeping.
fn limit() -> Duration {
    Duration::from_nanos(WAKE_UP.load(Relaxed)).clamp(SHORTEST, LONGEST)
}

/// So many looks come before the first system call. They take about two microseconds.
const QUICK_LOOKS: u32 = 4;

/// Spins that fail then cost one part in a thousand.
const MOST_DOUBLINGS: u32 = 10;

static HAS_SPARE_CORE: LazyLock<bool> = LazyLock::new(|| thread::available_parallelism().is_ok_and(|n| n.get() > 1));

/// Watches for news for a moment, so that neither side pays for a wake-up.
///
/// After failures in a row it sits out ever more waits. A spin that lost its core to other work counts by the time that
/// it lost, so on a busy machine it all but stops. On one core it only offers that core once.
#[derive(Debug, Default)]
pub(crate) struct Spin {
    failures: u32,
    waits_to_sit_out: u32,
}

impl Spin {
    /// loom cannot replay what depends on the clock.
    #[cfg(test)]
    pub(crate) fn never() -> Self {
        Self { failures: 0, waits_to_sit_out: u32::MAX }
    }

    /// Returns `false` if it is time to sleep.
    pub(crate) fn until(&mut self, has_news: impl Fn() -> bool) -> bool {
        if has_news() {
            return true;
        }
        if !self.is_worth_trying() {
            return false;
        }
        let (began, limit) = (Instant::now(), limit());
        for look in 0.. {
            // Each look takes a cache line from the other side, so rare ones let it work in batches.
            if look < QUICK_LOOKS && *HAS_SPARE_CORE {
                (0..20).for_each(|_| hint::spin_loop());
            } else {
                // The other side may be waiting for this very core.
                thread::yield_now();
            }
            if has_news() || began.elapsed() >= limit || !*HAS_SPARE_CORE {
                break;
            }
        }
        self.record(began.elapsed(), limit);
        has_news()
    }

    fn is_worth_trying(&mut self) -> bool {
        self.waits_to_sit_out.checked_sub(1).map(|left| self.waits_to_sit_out = left).is_none()
    }

    fn record(&mut self, took: Duration, limit: Duration) {
        let limits_lost = (took.as_nanos() / limit.as_nanos()).min(64) as u32;
        if limits_lost == 0 {
            self.failures = 0;
        } else {
            self.waits_to_sit_out = limits_lost * ((1 << self.failures) - 1);
            self.failures = MOST_DOUBLINGS.min(self.failures + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, LONGEST as LIMIT, Spin};

    fn tries(spin: &mut Spin, waits: u32, each_takes: Duration) -> usize {
        (0..waits).filter(|_| spin.is_worth_trying().then(|| spin.record(each_takes, LIMIT)).is_some()).count()
    }

    #[test]
    fn it_stops_when_it_does_not_pay_and_starts_again_when_it_does() {
        let spin = &mut Spin::default();
        assert_eq!(tries(spin, 1000, LIMIT / 2), 1000);
        assert!(tries(spin, 100_000, LIMIT) < 120);
        assert!(tries(spin, 100_000, LIMIT / 2) > 98_000);
        assert!(tries(spin, 100_000, Duration::from_millis(4)) < 15);
    }
}
