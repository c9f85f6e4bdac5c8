//! An interval for tasks.

use super::Timer;
use crate::local::Local;
use crate::state::current;
use crate::state::timers::Action;
use futures_core::Stream;
use phaseloop_scheduler::Site;
use std::cell::Cell;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// Ticks once every period, the first time one period after the call.
///
/// Periods that end while the consumer is busy with something else are counted, and given out without waiting.
#[track_caller]
pub fn interval(every: Duration) -> Interval {
    let periods = Rc::new(Periods::default());
    let counter = Counter(periods.clone());
    let count = Action::Repeat(Box::new(move |_| counter.count()));
    let timer = current::get("interval").set_timer(every, Site::caller(), count);
    Interval { timer, periods: Local::new(timer.owner, periods) }
}

/// Made by [`interval`]. Dropping it clears the timer. As a [`Stream`] it ends only when its loop is dropped.
#[must_use = "an interval is cleared when it is dropped"]
pub struct Interval {
    timer: Timer,
    periods: Local<Rc<Periods>>,
}

#[derive(Default)]
struct Periods {
    unseen: Cell<u64>,
    waiter: Cell<Option<Waker>>,
}

/// The timer's share. It is dropped with the loop, which a task of another loop has to learn.
struct Counter(Rc<Periods>);

impl Counter {
    fn count(&self) {
        self.0.unseen.update(|unseen| unseen + 1);
        self.0.waiter.take().into_iter().for_each(Waker::wake);
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.0.waiter.take().into_iter().for_each(Waker::wake);
    }
}

impl Interval {
    /// Waits for the end of the next period. Cancelling this loses no tick.
    ///
    /// # Panics
    /// If the loop has been dropped.
    pub async fn tick(&mut self) {
        let tick = poll_fn(|cx| Pin::new(&mut *self).poll_next(cx)).await;
        tick.expect("an `Interval` was polled after its event loop was dropped");
    }

    /// Sets whether the interval holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.timer.set_ref(referenced);
    }

    /// Whether the interval holds the loop.
    pub fn has_ref(&self) -> bool {
        self.timer.has_ref()
    }
}

impl Stream for Interval {
    type Item = ();

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<()>> {
        if let Some(rest) = self.periods.unseen.get().checked_sub(1) {
            self.periods.unseen.set(rest);
            return Poll::Ready(Some(()));
        }
        self.periods.waiter.set(Some(cx.waker().clone()));
        if self.timer.owner.get().is_none() { Poll::Ready(None) } else { Poll::Pending }
    }
}

impl Drop for Interval {
    fn drop(&mut self) {
        self.periods.get().into_iter().for_each(|periods| periods.waiter.set(None));
        self.timer.clear();
    }
}

impl fmt::Debug for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interval").field("timer", &self.timer).finish_non_exhaustive()
    }
}
