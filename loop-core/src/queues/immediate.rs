//! Callbacks for the check phase.

use crate::diagnostics::Site;
use crate::queues::callback::Callback;
use crate::run::current::{self, LoopId};
use crate::run::state::Core;
use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Runs `f` in the next check phase, like `setImmediate`. Set during that phase, it waits a turn.
#[inline]
#[track_caller]
pub fn set_immediate(f: impl FnOnce() + 'static) -> Immediate {
    current::get("set_immediate").set_immediate(Callback::of_user(f))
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
    /// Cancels the callback. This works until it starts, even from earlier in the same check phase.
    pub fn clear(self) {
        self.set_ref(false);
        drop(self.with_entry(|entry| entry.callback.take()));
    }

    /// Sets whether the immediate holds the loop, as it does at first.
    ///
    /// One that does not hold it does not shorten the wait in poll either, but runs in any check phase that happens.
    pub fn set_ref(self, referenced: bool) {
        if let Some(core) = self.owner.get() {
            core.immediates.borrow_mut().set_ref(self.number, referenced);
        }
    }

    /// Whether the immediate holds the loop.
    pub fn has_ref(self) -> bool {
        self.with_entry(|entry| entry.referenced).unwrap_or(false)
    }

    fn with_entry<T>(self, f: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.owner.get()?.immediates.borrow_mut().get(self.number).map(f)
    }
}

/// Waits for the next check phase, so that timers and I/O get their turn. The place in line is taken at the call.
#[track_caller]
pub fn immediate() -> ImmediateFuture {
    ImmediateFuture(current::get("immediate").set_immediate(Callback::new(Site::caller(), || ())))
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

impl Core {
    #[inline(always)]
    pub(crate) fn set_immediate(&self, callback: Callback) -> Immediate {
        Immediate { owner: self.id, number: self.immediates.borrow_mut().push(callback) }
    }
}

/// Immediates are numbered as they are set, so a handle finds its own by subtraction.
#[derive(Default)]
pub(crate) struct Immediates {
    queue: VecDeque<Entry>,
    number_of_first: u64,
    referenced: usize,
}

pub(crate) struct Entry {
    /// `None` once cleared.
    callback: Option<Callback>,
    referenced: bool,
}

impl Immediates {
    pub(crate) fn holds_loop(&self) -> bool {
        self.referenced > 0
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = Site> {
        self.queue.iter().filter(|entry| entry.referenced).filter_map(|entry| Some(entry.callback.as_ref()?.site))
    }

    /// Counts cleared immediates too.
    pub(crate) fn len(&self) -> usize {
        self.queue.len()
    }

    #[inline(always)]
    fn push(&mut self, callback: Callback) -> u64 {
        let number = self.number_of_first + self.queue.len() as u64;
        self.queue.push_back(Entry { callback: Some(callback), referenced: true });
        self.referenced += 1;
        number
    }

    /// Removes the first immediate, and gives its callback unless it was cleared.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Callback> {
        let entry = self.queue.pop_front()?;
        self.number_of_first += 1;
        self.referenced -= usize::from(entry.referenced);
        entry.callback
    }

    fn get(&mut self, number: u64) -> Option<&mut Entry> {
        let position = usize::try_from(number.checked_sub(self.number_of_first)?).ok()?;
        self.queue.get_mut(position).filter(|entry| entry.callback.is_some())
    }

    fn set_ref(&mut self, number: u64, referenced: bool) {
        if let Some(entry) = self.get(number) {
            let was_referenced = std::mem::replace(&mut entry.referenced, referenced);
            self.referenced = self.referenced + usize::from(referenced) - usize::from(was_referenced);
        }
    }

    pub(crate) fn take_all(&mut self) -> VecDeque<Entry> {
        self.number_of_first += self.queue.len() as u64;
        self.referenced = 0;
        std::mem::take(&mut self.queue)
    }
}
