//! How long a loop has waited for events.

use crate::instant::Instant;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Counts the time for which a loop waits for events. Any thread can read it.
#[derive(Clone, Debug)]
pub struct IdleMeter(Arc<Mutex<Waits>>);

#[derive(Debug)]
struct Waits {
    counted_since: Instant,
    ended: Duration,
    current_began: Option<Instant>,
}

impl IdleMeter {
    pub(crate) fn new(now: Instant) -> Self {
        Self(Arc::new(Mutex::new(Waits { counted_since: now, ended: Duration::ZERO, current_began: None })))
    }

    /// How much of the time up to `now` the loop has spent waiting, and how much otherwise.
    pub fn idle_and_active(&self, now: Instant) -> (Duration, Duration) {
        let waits = self.waits();
        let idle = waits.ended + waits.current_began.map_or(Duration::ZERO, |began| now.duration_since(began));
        (idle, now.duration_since(waits.counted_since).saturating_sub(idle))
    }

    pub(crate) fn begin_wait(&self, now: Instant) {
        self.waits().current_began = Some(now);
    }

    pub(crate) fn end_wait(&self, now: Instant) {
        let waits = &mut *self.waits();
        waits.ended += waits.current_began.take().map_or(Duration::ZERO, |began| now.duration_since(began));
    }

    fn waits(&self) -> MutexGuard<'_, Waits> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
