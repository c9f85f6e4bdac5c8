//! Waking and polling tasks.

use super::body::Body;
use super::waker::ReusableWaker;
use crate::context;
use crate::current;
use crate::diagnostics::{Activity, Site};
use crate::error::cancelled;
use crate::panic::Panic;
use crate::state::Core;
use crate::table::{Key, Table};
use crate::ticks::Microtask;
use std::cell::{Cell, RefCell};
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

#[derive(Default)]
pub(crate) struct Tasks {
    pub(super) table: RefCell<Table<Task>>,
    spare_waker: Cell<Option<ReusableWaker>>,
    /// What the task that is being polled has left.
    budget: Cell<Option<u32>>,
}

pub(crate) struct Task {
    pub(super) state: State,
    /// `None` while it is being polled, after a failure, and for the future of `block_on`.
    pub(super) body: Option<Pin<Box<dyn Body>>>,
    pub(super) failure: Option<io::Error>,
    /// `None` once the [`JoinHandle`](super::JoinHandle) is gone.
    pub(super) joiner: Option<Waker>,
    waker: Option<ReusableWaker>,
    site: Site,
    context: context::Context,
    budget: u32,
    /// The drain that `budget` belongs to.
    budget_drain: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Waiting,
    Queued,
    Running,
    WokenWhileRunning,
    AbortedWhileRunning,
    Finished,
}

impl Tasks {
    pub(crate) fn unfinished(&self) -> Vec<Site> {
        self.table.borrow().values().filter(|task| task.state != State::Finished).map(|task| task.site).collect()
    }

    pub(crate) fn take_all(&self) -> Vec<Task> {
        self.table.borrow_mut().take_all()
    }
}

impl Core {
    pub(super) fn add_task(&self, site: Site, body: Option<Pin<Box<dyn Body>>>) -> Key {
        let key = self.tasks.table.borrow_mut().insert(Task {
            state: State::Queued,
            body,
            failure: None,
            joiner: Some(Waker::noop().clone()),
            waker: None,
            site,
            context: context::Context::capture(),
            budget: self.config.task_budget,
            budget_drain: self.drain.get(),
        });
        self.microtasks.push(Microtask::Poll(key));
        key
    }

    pub(super) fn wake_task(&self, key: Key) {
        let mut table = self.tasks.table.borrow_mut();
        let Some(task) = table.get_mut(key) else { return };
        match task.state {
            State::Waiting => {
                task.state = State::Queued;
                self.microtasks.push(Microtask::Poll(key));
            }
            State::Running => task.state = State::WokenWhileRunning,
            _ => {}
        }
    }

    pub(crate) fn poll_task(&self, key: Key) {
        let mut table = self.tasks.table.borrow_mut();
        let Some(task) = table.get_mut(key).filter(|task| task.state == State::Queued) else { return };
        let Some(mut body) = task.body.take() else { return };
        drop(table);
        match self.poll_as_task(key, |cx| body.as_mut().poll(cx)) {
            Ok(Poll::Ready(())) => self.finish_task(key, Some(body), None),
            Ok(Poll::Pending) => {
                let mut table = self.tasks.table.borrow_mut();
                let task = &mut table[key.slot()];
                if task.state != State::AbortedWhileRunning {
                    task.body = Some(body);
                    return;
                }
                drop(table);
                self.finish_task(key, Some(body), Some(cancelled("task")));
            }
            Err(panic) => self.finish_task(key, Some(body), Some((*panic).into())),
        }
    }

    /// Calls `poll` with the task's waker and budget, and queues the task again if it woke itself.
    pub(super) fn poll_as_task(
        &self,
        key: Key,
        poll: impl FnOnce(&mut Context<'_>) -> Poll<()>,
    ) -> Result<Poll<()>, Box<Panic>> {
        let (waker, site, context) = self.begin_poll(key);
        let _observed = self.observe(Activity::Task, site);
        let polled = Panic::catch(site, || context.run(|| poll(&mut Context::from_waker(&waker.waker))));
        let budget = self.tasks.budget.take().unwrap_or_default();
        match polled {
            Ok(Poll::Pending) => self.suspend(key, waker, budget),
            _ if waker.has_clones() => {}
            _ => self.tasks.spare_waker.set(Some(waker)),
        }
        polled
    }

    fn begin_poll(&self, key: Key) -> (ReusableWaker, Site, context::Context) {
        let task = &mut self.tasks.table.borrow_mut()[key.slot()];
        task.state = State::Running;
        if std::mem::replace(&mut task.budget_drain, self.drain.get()) != self.drain.get() {
            task.budget = self.config.task_budget;
        }
        self.tasks.budget.set(Some(task.budget));
        let waker = task.waker.take().or_else(|| self.tasks.spare_waker.take());
        (waker.unwrap_or_else(|| ReusableWaker::new(self)).aim_at(key), task.site, task.context.clone())
    }

    fn suspend(&self, key: Key, waker: ReusableWaker, budget: u32) {
        let task = &mut self.tasks.table.borrow_mut()[key.slot()];
        (task.waker, task.budget) = (Some(waker), budget);
        match task.state {
            State::Running => task.state = State::Waiting,
            State::WokenWhileRunning if budget > 0 => {
                (task.state, task.budget) = (State::Queued, budget - 1);
                self.microtasks.push(Microtask::Poll(key));
            }
            // Without this, a task that yields in a loop would starve timers and I/O.
            State::WokenWhileRunning => {
                task.state = State::Queued;
                self.set_immediate(Self::callback_with(task.site, move |core| {
                    core.microtasks.push(Microtask::Poll(key));
                }));
            }
            _ => {}
        }
    }

    /// Keeps the outcome for the join handle, if there still is one.
    pub(super) fn finish_task(&self, key: Key, mut body: Option<Pin<Box<dyn Body>>>, mut failure: Option<io::Error>) {
        let mut table = self.tasks.table.borrow_mut();
        let task = &mut table[key.slot()];
        let (site, context) = (task.site, std::mem::take(&mut task.context));
        let joiner = task.joiner.as_mut().map(|joiner| std::mem::replace(joiner, Waker::noop().clone()));
        if joiner.is_none() {
            table.remove(key);
        } else {
            (task.state, task.waker) = (State::Finished, None);
            match failure.take() {
                None => task.body = body.take(),
                failure => task.failure = failure,
            }
        }
        drop(table);
        if let Some(Ok(panic)) = failure.map(io::Error::downcast::<Panic>) {
            self.uncaught(panic);
        }
        self.guard_as(Activity::Cleanup, site, || {
            joiner.into_iter().for_each(Waker::wake);
            drop((body, context));
        });
    }
}

/// Charges I/O that is ready at once to the running task's budget, so that a fast peer cannot starve the loop.
pub(crate) fn budgeted<T>(cx: &mut Context<'_>, poll: impl FnOnce(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
    let Some(core) = current::try_get() else { return poll(cx) };
    if core.tasks.budget.get() == Some(0) {
        cx.waker().wake_by_ref();
        return Poll::Pending;
    }
    let polled = poll(cx);
    if polled.is_ready() {
        core.tasks.budget.update(|budget| budget.map(|left| left.saturating_sub(1)));
    }
    polled
}
