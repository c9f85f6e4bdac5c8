//! The callbacks that wait for nothing but their turn. The rest of the library chooses a queue only through the methods here.

use super::immediates::Immediates;
use super::tasks::Detached;
use super::{Core, current, dropped_any};
use crate::callback::{Callback, Handler};
use crate::mailbox::{Mailbox, Message};
use crate::queue::Queue;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

type Repeated = Rc<dyn Fn(&Core)>;

#[derive(Default)]
pub(crate) struct Queues {
    pub(crate) ticks: Queue<Callback>,
    pub(crate) microtasks: Queue<Microtask>,
    pub(crate) pending: Queue<Callback>,
    /// What runs before each poll, by a number that grows.
    pub(crate) before_poll: RefCell<BTreeMap<usize, Repeated>>,
    before_poll_added: Cell<usize>,
    /// Results that needed no waiting, but that belong to a poll phase. The current one has the first `early_batch`.
    early_results: Queue<Callback>,
    early_batch: Cell<usize>,
    /// What the current poll phase took from the mailbox.
    pub(crate) mail: Queue<Message>,
    pub(crate) last_in_poll: Queue<Callback>,
    pub(crate) immediates: RefCell<Immediates>,
    /// Close callbacks for the next close phase, oldest first.
    closed: Queue<Callback>,
    /// Those of the current close phase, newest first.
    pub(crate) closing: Queue<Callback>,
    pub(crate) before_exit: Queue<Box<Handler<dyn FnMut()>>>,
    pub(crate) at_exit: Queue<Callback>,
    /// A drain, and how many budgeted ticks have run in it.
    budgeted_ticks: Cell<(u64, u32)>,
}

pub(crate) enum Microtask {
    Call(Callback),
    Poll(Key),
    /// With the task's [`depth`](super::tasks::Task::depth).
    Start(Detached, u32),
}

impl Core {
    /// Runs `callback` as a tick.
    #[inline]
    pub fn in_tick(&self, callback: Callback) {
        self.queues.ticks.push(callback);
    }

    /// Runs `f` as a tick, or as an immediate once this drain has had its budget of such ticks. It is for a report whose
    /// callback may cause the next, so that the drain would never end.
    #[inline]
    pub fn in_tick_within_budget(&self, site: Site, f: impl FnOnce(&Self) + 'static) {
        if self.budgeted_ticks() >= self.config.task_budget {
            self.in_check_phase(Self::callback(site, f));
            return;
        }
        self.in_tick(Self::callback(site, |core| {
            core.queues.budgeted_ticks.set((core.run.drain.get(), core.budgeted_ticks().saturating_add(1)));
            f(core);
        }));
    }

    fn budgeted_ticks(&self) -> u32 {
        let (drain, count) = self.queues.budgeted_ticks.get();
        if drain == self.run.drain.get() { count } else { 0 }
    }

    #[inline]
    pub(crate) fn in_microtask(&self, microtask: Microtask) {
        self.queues.microtasks.push(microtask);
    }

    /// Runs `callback` among the next pending callbacks.
    pub fn in_pending_phase(&self, callback: Callback) {
        self.queues.pending.push(callback);
    }

    /// Runs `f` before each poll, until the number that this gives is removed.
    pub(crate) fn before_each_poll(&self, f: impl Fn(&Self) + 'static) -> usize {
        let number = self.queues.before_poll_added.replace(self.queues.before_poll_added.get() + 1);
        self.queues.before_poll.borrow_mut().insert(number, Rc::new(f));
        number
    }

    /// Runs `callback` in the next poll phase that begins, after the backend's events.
    #[inline]
    pub fn in_next_poll_phase(&self, callback: Callback) {
        self.queues.early_results.push(callback);
    }

    /// Runs `callback` at the end of the current poll phase, after the ports.
    pub fn last_in_poll_phase(&self, callback: Callback) {
        self.queues.last_in_poll.push(callback);
    }

    /// Runs `callback` as an immediate, and gives the number of that.
    #[inline(always)]
    pub(crate) fn in_check_phase(&self, callback: Callback) -> u64 {
        self.queues.immediates.borrow_mut().push(callback)
    }

    /// Runs `callback` among the next close callbacks, which run newest first.
    pub fn in_close_phase(&self, callback: Callback) {
        self.queues.closed.push(callback);
    }

    /// A callback of the library's own, which needs the loop.
    #[inline]
    pub fn callback(site: Site, f: impl FnOnce(&Self) + 'static) -> Callback {
        Callback::new(site, || f(&current::get("a callback")))
    }
}

impl Queues {
    /// Whether there is something to do without waiting.
    #[inline]
    pub(super) fn has_ready_work(&self) -> bool {
        let queues = [&self.pending, &self.early_results, &self.last_in_poll, &self.closed, &self.closing];
        self.immediates.borrow().holds_loop() || !self.mail.is_empty() || !queues.into_iter().all(Queue::is_empty)
    }

    #[inline]
    pub(crate) fn needs_drain(&self) -> bool {
        !self.ticks.is_empty() || !self.microtasks.is_empty()
    }

    #[inline]
    pub(super) fn begin_poll(&self, mailbox: &Mailbox) {
        self.early_batch.set(self.early_results.len());
        mailbox.collect(&self.mail);
    }

    #[inline]
    pub(crate) fn next_early_result(&self) -> Option<Callback> {
        self.early_batch.set(self.early_batch.get().checked_sub(1)?);
        self.early_results.pop()
    }

    #[inline]
    pub(crate) fn begin_close(&self) {
        if !self.closed.is_empty() {
            self.closed.take_all().into_iter().rev().for_each(|callback| self.closing.push(callback));
        }
    }

    /// Drops all that is queued, and says whether there was anything.
    pub(super) fn abandon(&self) -> bool {
        let Self { ticks, pending, early_results, last_in_poll, closed, closing, at_exit, .. } = self;
        let immediates = self.immediates.borrow_mut().take_all();
        let callbacks = [ticks, pending, early_results, last_in_poll, closed, closing, at_exit].map(Queue::take_all);
        dropped_any(immediates)
            | dropped_any(callbacks.into_iter().flatten())
            | dropped_any(self.microtasks.take_all())
            | dropped_any(self.before_poll.take())
            | dropped_any(self.before_exit.take_all())
            | dropped_any(self.mail.take_all())
    }
}
