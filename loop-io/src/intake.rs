//! The input of a handle with many events: whether there is any, who wants it, and how much a turn allows.
//!
//! Nothing is taken from the backend until someone can use it, so input that is not wanted stays with the kernel.

use phaseloop_core::internal::{Core, Waiters};
use phaseloop_scheduler::{IoId, Left};
use std::cell::Cell;
use std::io;

/// What one connection, datagram or chunk costs. A read into a small buffer costs less.
pub(crate) const ITEM: u32 = 64;

#[derive(Default)]
pub(crate) struct Intake {
    pub(crate) waiters: Waiters,
    pub(crate) has_callback: Cell<bool>,
    pub(crate) is_paused: Cell<bool>,
    pub(crate) is_unreferenced: Cell<bool>,
    /// The backend says so once, and it holds until a call finds nothing.
    is_ready: Cell<bool>,
    budget: u32,
    spent: Cell<u32>,
    spent_in_turn: Cell<u32>,
}

impl Intake {
    pub(crate) fn new(items_per_turn: u32) -> Self {
        Self { budget: items_per_turn.saturating_mul(ITEM), ..Self::default() }
    }

    #[inline]
    pub(crate) fn note(&self, is_ready: bool) {
        self.is_ready.update(|was_ready| was_ready || is_ready);
    }

    #[inline]
    pub(crate) fn is_flowing(&self) -> bool {
        self.has_callback.get() && !self.is_paused.get()
    }

    /// Whether [`take`](Self::take) would ask the backend. If only the budget is in the way, the next turn comes back.
    #[inline]
    pub(crate) fn can_take(&self, core: &Core, io: IoId) -> bool {
        if !self.is_ready.get() {
            return false;
        }
        if self.spent_in_turn.replace(core.turn() as u32) != core.turn() as u32 {
            self.spent.set(0);
        }
        self.spent.get() < self.budget || (core.visit_next_turn(io), false).1
    }

    /// Makes one call for input. `None` if there is none for now.
    #[inline]
    pub(crate) fn take<T>(
        &self,
        core: &Core,
        io: IoId,
        cost: u32,
        call: impl FnOnce() -> io::Result<(T, Left)>,
    ) -> Option<io::Result<T>> {
        match self.can_take(core, io).then(call)? {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                self.is_ready.set(false);
                None
            }
            taken => {
                self.spent.update(|spent| spent.saturating_add(cost));
                self.is_ready.set(!matches!(taken, Ok((_, Left::Nothing))));
                Some(taken.map(|(item, _)| item))
            }
        }
    }

    /// Input is wanted again. What has been left is not reported anew, so the next turn comes back for it.
    #[inline]
    pub(crate) fn resume(&self, core: &Core, io: IoId) {
        if self.is_ready.get() {
            core.visit_next_turn(io);
        }
    }
}
