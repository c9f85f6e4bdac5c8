//! The tasks that wait for one thing.

use crate::run::current;
use std::cell::Cell;
use std::fmt;
use std::task::{Context, Poll, Waker};

const FIRST_SWEEP_AT: usize = 8;

/// Handles can be cloned, so more than one task may wait. One is usual, and needs no allocation.
#[derive(Default)]
pub(crate) struct Waiters {
    first: Cell<Option<Waker>>,
    others: Cell<Option<Box<Others>>>,
}

/// A task that stops waiting does not say so. So now and then all are woken, and those that still wait come back.
struct Others {
    wakers: Vec<Waker>,
    sweep_at: usize,
    swept_in_drain: Option<u64>,
}

impl Waiters {
    /// Registers the task, and is always pending.
    pub(crate) fn wait<T>(&self, cx: &Context<'_>) -> Poll<T> {
        let first = self.first.take().unwrap_or_else(|| cx.waker().clone());
        let is_first = first.will_wake(cx.waker());
        self.first.set(Some(first));
        if !is_first {
            let fresh = || Box::new(Others { wakers: Vec::new(), sweep_at: FIRST_SWEEP_AT, swept_in_drain: None });
            let mut others = self.others.take().unwrap_or_else(fresh);
            let swept = others.add(cx.waker());
            self.others.set(Some(others));
            swept.into_iter().for_each(Waker::wake);
        }
        Poll::Pending
    }

    pub(crate) fn forget_all(&self) {
        drop((self.first.take(), self.others.take()));
    }

    pub(crate) fn wake_all(&self) {
        let others = self.others.take().into_iter().flat_map(|others| others.wakers);
        self.first.take().into_iter().chain(others).for_each(Waker::wake);
    }
}

impl Others {
    /// Returns the wakers that were swept out to make room.
    fn add(&mut self, waker: &Waker) -> Vec<Waker> {
        let mut swept = Vec::new();
        if self.wakers.iter().any(|other| other.will_wake(waker)) {
            return swept;
        }
        if self.wakers.len() >= self.sweep_at {
            let drain = current::try_get().map(|core| core.drain.get());
            if std::mem::replace(&mut self.swept_in_drain, drain) == drain {
                // They all came back.
                self.sweep_at *= 2;
            } else {
                swept = std::mem::take(&mut self.wakers);
            }
        }
        self.wakers.push(waker.clone());
        swept
    }
}

impl fmt::Debug for Waiters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Waiters").finish_non_exhaustive()
    }
}

/// Like `poll_fn`, for waiting that holds the loop. `withdraw` is called if it is cancelled meanwhile.
pub(crate) async fn poll_or_withdraw<T>(poll: impl FnMut(&mut Context<'_>) -> Poll<T>, withdraw: impl FnOnce()) -> T {
    struct Pending<F: FnOnce()>(Option<F>);

    impl<F: FnOnce()> Drop for Pending<F> {
        fn drop(&mut self) {
            self.0.take().into_iter().for_each(|withdraw| withdraw());
        }
    }

    let mut pending = Pending(Some(withdraw));
    let output = std::future::poll_fn(poll).await;
    pending.0 = None;
    output
}
