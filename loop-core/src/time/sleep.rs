//! Waiting for a while, and giving up on a future after a while.

use super::Timer;
use crate::instant::Instant;
use crate::state::current;
use crate::state::timers::Action;
use phaseloop_scheduler::Site;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, io};

/// Waits until `delay` has passed.
///
/// The timer is set at the call, in line with those of [`set_timeout`](super::set_timeout). The task resumes in the
/// drain that follows its slot.
#[track_caller]
pub fn sleep(delay: Duration) -> Sleep {
    Sleep::new("sleep", delay)
}

/// Waits until `deadline`, as exactly as the kernel can. Unlike [`sleep`], it is not rounded up to a millisecond.
///
/// The task resumes in a timers phase, even if the deadline has passed already.
#[track_caller]
pub fn sleep_until(deadline: Instant) -> Sleep {
    Sleep(current::get("sleep_until").set_exact_timer(deadline, Site::caller(), Action::Wake(Waker::noop().clone())))
}

/// The future of [`sleep`] and [`sleep_until`]. Dropping it clears the timer.
///
/// # Panics
/// If it is polled after its loop has been dropped.
#[derive(Debug)]
#[must_use = "a sleep is cancelled when it is dropped"]
pub struct Sleep(Timer);

impl Sleep {
    #[track_caller]
    fn new(caller: &str, delay: Duration) -> Self {
        Self(current::get(caller).set_timer(delay, Site::caller(), Action::Wake(Waker::noop().clone())))
    }

    /// Starts the delay afresh, and returns `false` if it had already passed. The deadline of [`sleep_until`] stays.
    #[doc(alias = "reset")]
    pub fn refresh(&self) -> bool {
        self.0.refresh()
    }

    /// Sets whether the timer holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.0.set_ref(referenced);
    }

    /// Whether the timer holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.has_ref()
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut action = Some(Action::Wake(cx.waker().clone()));
        if self.0.with_entry(|entry| std::mem::swap(&mut entry.action, &mut action)).is_some() {
            return Poll::Pending;
        }
        assert!(self.0.owner.get().is_some(), "a `Sleep` was polled after its event loop was dropped");
        Poll::Ready(())
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        self.0.clear();
    }
}

/// Waits for `future`, but for no longer than `limit`, which counts from the call.
///
/// A future that is ready wins, even if the limit has passed too.
#[track_caller]
pub fn timeout<F: IntoFuture>(limit: Duration, future: F) -> Timeout<F::IntoFuture> {
    Timeout { limit: Sleep::new("timeout", limit), future: future.into_future() }
}

pin_project! {
    /// The future of [`timeout`]. Dropping it drops the inner future and clears the timer.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless they are awaited"]
    pub struct Timeout<F> {
        #[pin]
        future: F,
        limit: Sleep,
    }
}

impl<F: Future> Future for Timeout<F> {
    type Output = Result<F::Output, Elapsed>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if let Poll::Ready(output) = this.future.poll(cx) {
            this.limit.0.clear();
            return Poll::Ready(Ok(output));
        }
        Pin::new(this.limit).poll(cx).map(|()| Err(Elapsed))
    }
}

/// The limit of a [`timeout`] has passed. It converts to an [`io::Error`] of kind `TimedOut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Elapsed;

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the time limit has passed")
    }
}

impl std::error::Error for Elapsed {}

impl From<Elapsed> for io::Error {
    fn from(elapsed: Elapsed) -> Self {
        io::Error::new(io::ErrorKind::TimedOut, elapsed)
    }
}
