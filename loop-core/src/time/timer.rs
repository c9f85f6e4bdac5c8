//! Timers that call back.

use crate::context::Context;
use crate::instant::Instant;
use crate::observer::Activity;
use crate::state::current::{self, LoopId};
use crate::state::timers::{Action, Entry};
use crate::state::{Born, Core};
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{Checkpoint, Site};
use std::time::Duration;

/// Runs `f` once `delay` has passed, like `setTimeout`. Timers with the same delay run in the order they were set.
#[inline]
#[track_caller]
pub fn set_timeout(delay: Duration, f: impl FnOnce() + 'static) -> Timer {
    current::get("set_timeout").set_timer(delay, Site::caller(), Action::Once(Context::bind(|()| f())))
}

/// Runs `f` again and again until its timer is cleared, like `setInterval`.
///
/// Each period counts from the start of the previous call. Missed periods are not made up.
#[track_caller]
pub fn set_interval(every: Duration, mut f: impl FnMut(Timer) + 'static) -> Timer {
    let (core, context) = (current::get("set_interval"), Context::capture());
    let owner = core.id;
    let action = Action::Repeat(Box::new(move |key| context.run(|| f(Timer { owner, key }))));
    core.set_timer(every, Site::caller(), action)
}

/// A timeout or an interval. Dropping the handle leaves it scheduled.
///
/// Once a timer has been cleared, or a timeout's callback has started, the handle is stale and does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Timer {
    pub(super) owner: LoopId,
    key: Key,
}

impl Timer {
    /// Cancels the timer and drops its callback. This works until the callback starts, even if the timer is due.
    #[inline]
    pub fn clear(self) {
        self.owner.anywhere(move |core| {
            let cleared = core.timers.borrow_mut().clear(self.key);
            drop(cleared);
        });
    }

    /// Starts the delay afresh, behind the other timers of that delay. Returns `false` if the handle is stale.
    pub fn refresh(self) -> bool {
        self.owner.get().is_some_and(|core| core.timers.borrow_mut().restart(self.key, core.now()).is_some())
    }

    /// Sets whether the timer holds the loop, as it does at first. Either way it fires while the loop runs.
    pub fn set_ref(self, referenced: bool) {
        if let Some(core) = self.owner.get() {
            core.timers.borrow_mut().set_ref(self.key, referenced);
        }
    }

    /// Whether the timer holds the loop.
    pub fn has_ref(self) -> bool {
        self.with_entry(|entry| entry.referenced).unwrap_or(false)
    }

    pub(super) fn with_entry<T>(self, f: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.owner.get()?.timers.borrow_mut().get(self.key).map(f)
    }
}

impl Core {
    /// Sets a timeout of the library's own.
    pub fn after(&self, delay: Duration, site: Site, f: impl FnOnce(&Self) + 'static) -> Timer {
        self.set_timer(delay, site, Action::Once(InlineFn::new(|()| f(&current::get("a timer")))))
    }

    #[inline(always)]
    pub(crate) fn set_timer(&self, delay: Duration, site: Site, action: Action) -> Timer {
        let key = self.timers.borrow_mut().insert(self.now(), delay, site, action);
        self.record_birth(Born::Timer(key.slot()), String::new);
        Timer { owner: self.id, key }
    }

    pub(super) fn set_exact_timer(&self, deadline: Instant, site: Site, action: Action) -> Timer {
        // A task that keeps sleeping until some past moment must not keep one pass going.
        let deadline = deadline.max(self.now() + Duration::from_nanos(1));
        let key = self.timers.borrow_mut().insert_exact(deadline, site, action);
        self.record_birth(Born::Timer(key.slot()), String::new);
        Timer { owner: self.id, key }
    }

    /// Runs a timer, unless it has been cleared since it was chosen.
    pub(crate) fn fire(&self, key: Key) {
        let mut timers = self.timers.borrow_mut();
        let Some(entry) = timers.get(key) else { return };
        let (site, Some(action)) = (entry.site, entry.action.take()) else { return };
        match action {
            Action::Repeat(_) => timers.unlink(key),
            _ => timers.firing = timers.remove(key).map(|(_, removed)| removed),
        }
        drop(timers);
        self.checkpoint(Checkpoint::Callback("timer", site));
        match action {
            Action::Once(f) => self.guard(site, || f.call(())),
            Action::Wake(waker) => self.guard_as(Activity::Cleanup, site, || waker.wake()),
            Action::Repeat(f) => self.repeat(key, site, f),
        }
        self.timers.borrow_mut().firing = None;
    }

    fn repeat(&self, key: Key, site: Site, mut f: Box<dyn FnMut(Key)>) {
        let start = self.now();
        self.guard(site, || f(key));
        if let Some(entry) = self.timers.borrow_mut().restart(key, start) {
            entry.action = Some(Action::Repeat(f));
            return;
        }
        self.guard_as(Activity::Cleanup, site, || drop(f));
    }
}
