//! How far the turn has come. It outlives a run, so that short runs, one after another, starve no phase.

use crate::instant::Instant;
use std::cell::Cell;

#[derive(Default)]
pub(super) struct Progress {
    pub(super) place: Cell<Place>,
    /// What is left of the batch of pending callbacks or immediates, or the last callback that ran before the poll.
    pub(super) left: Cell<usize>,
    /// The one reading of the clock that a timers pass uses.
    pub(super) pass_began: Cell<Option<Instant>>,
    /// Whether the last single turn left the loop alive, so that the next needs no start-up pass.
    pub(super) is_turning: Cell<bool>,
    /// Whether a throw has skipped the last drain, or cut it short.
    pub(super) drain_is_overdue: Cell<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    #[default]
    BetweenTurns,
    Pending,
    Prepare,
    Poll,
    PendingAgain(u8),
    Check,
    Close,
    Timers,
}
