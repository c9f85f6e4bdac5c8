//! Callbacks for the check phase.

use crate::callback::Callback;
use crate::state::Core;
use crate::state::current::{self, LoopId};
use crate::state::immediates::Entry;
use phaseloop_scheduler::Site;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Runs `f` in the next check phase, like `setImmediate`. Set during that phase, it waits a turn.
#[inline]
#[track_caller]
pub fn set_immediate(f: impl FnOnce() + 'static) -> Immediate {
    Immediate::set(&current::get("set_immediate"), Callback::of_user(f))
}

/// A callback that waits for the check phase. Dropping the handle leaves it scheduled.
///
/// Once the callback has started or been cleared, the handle is stale and does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Immediate {
    owner: LoopId,
    number: u64,
}

impl Immediate {
    #[inline(always)]
    fn set(core: &Core, callback: Callback) -> Self {
        Self { owner: core.id, number: core.in_check_phase(callback) }
    }

    /// Cancels the callback. This works until it starts, even from earlier in the same check phase.
    pub fn clear(self) {
        self.owner.anywhere(move |core| {
            let cleared = core.queues.immediates.borrow_mut().clear(self.number);
            drop(cleared);
        });
    }

    /// Sets whether the immediate holds the loop, as it does at first.
    ///
    /// One that does not hold it does not shorten the wait in poll either, but runs in any check phase that happens.
    pub fn set_ref(self, referenced: bool) {
        if let Some(core) = self.owner.get() {
            core.queues.immediates.borrow_mut().set_ref(self.number, referenced);
        }
    }

    /// Whether the immediate holds the loop.
    pub fn has_ref(self) -> bool {
        self.with_entry(|entry| entry.referenced).unwrap_or(false)
    }

    fn with_entry<T>(self, f: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.owner.get()?.queues.immediates.borrow_mut().get(self.number).map(f)
    }
}

/// Waits for the next check phase, so that timers and I/O get their turn. The place in line is taken at the call.
#[track_caller]
pub fn immediate() -> ImmediateFuture {
    ImmediateFuture(Immediate::set(&current::get("immediate"), Callback::new(Site::caller(), || ())))
}

/// The future of [`immediate`]. Dropping it clears the immediate.
#[derive(Debug)]
#[must_use = "an immediate future is cleared when it is dropped"]
pub struct ImmediateFuture(Immediate);

impl Future for ImmediateFuture {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let Some(site) = self.0.with_entry(|entry| Some(entry.callback.as_ref()?.site)).flatten() else {
            return Poll::Ready(());
        };
        let waker = cx.waker().clone();
        let wake = Callback::new(site, || waker.wake());
        drop(self.0.with_entry(|entry| entry.callback.replace(wake)));
        Poll::Pending
    }
}

impl Drop for ImmediateFuture {
    fn drop(&mut self) {
        self.0.clear();
    }
}

/// Lets timers, I/O and other tasks have their turn. It waits for the next check phase, as [`immediate`] does.
#[track_caller]
pub fn yield_now() -> ImmediateFuture {
    immediate()
}
