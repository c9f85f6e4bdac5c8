//! The tasks that wait for one thing.

use smallvec::SmallVec;
use std::cell::Cell;
use std::fmt;
use std::task::{Context, Poll, Waker};

/// Handles can be cloned, so more than one task may wait. One is usual, and needs no allocation.
#[derive(Default)]
pub(crate) struct Waiters(Cell<SmallVec<[Waker; 1]>>);

impl Waiters {
    /// Registers the task, and is always pending.
    pub(crate) fn wait<T>(&self, cx: &Context<'_>) -> Poll<T> {
        let mut wakers = self.0.take();
        if !wakers.iter().any(|waker| waker.will_wake(cx.waker())) {
            wakers.push(cx.waker().clone());
        }
        self.0.set(wakers);
        Poll::Pending
    }

    pub(crate) fn wake_all(&self) {
        self.0.take().into_iter().for_each(Waker::wake);
    }
}

impl fmt::Debug for Waiters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Waiters").finish_non_exhaustive()
    }
}
