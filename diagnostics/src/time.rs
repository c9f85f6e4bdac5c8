//! The clock of diagnostics.

use phaseloop_core::time::Instant;
use phaseloop_scheduler::Clock;
use std::sync::LazyLock;
use std::time;

/// The real clock, or a simulator's.
#[derive(Clone)]
pub(crate) struct Time(pub(crate) Option<Clock>);

impl Time {
    #[inline]
    pub(crate) fn now(&self) -> Instant {
        static ORIGIN: LazyLock<time::Instant> = LazyLock::new(time::Instant::now);
        Instant::ORIGIN + self.0.as_ref().map_or_else(|| ORIGIN.elapsed(), |clock| clock())
    }
}
