//! Waking and polling tasks.
//!
//! In one drain a task has a budget, which it spends by running again and by finding I/O ready. Past that it waits for the
//! check phase. So does the end of a long chain of tasks that spawn each other. Either would starve timers and I/O.

use crate::context;
use crate::error::cancelled;
use crate::observer::Activity;
use crate::panic::Panic;
use crate::state::Core;
use crate::state::queues::Microtask;
use crate::state::tasks::{Content, Detached, Joiner, ReusableWaker, State, Task};
use crate::task_body::Body;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{io, mem};

impl Core {
    pub(crate) fn unfinished_tasks(&self) -> Vec<Site> {
        let table = self.tasks.table.borrow();
        let mut sites =
            Vec::from_iter(table.values().filter(|task| task.state != State::Finished).map(|task| task.site));
        self.queues.microtasks.inspect(|microtask| {
            if let Microtask::Start(task, _) = microtask {
                sites.push(task.site);
            }
        });
        sites
    }

    #[inline]
    fn new_task(&self, site: Site, content: Content, joiner: Joiner, context: context::Context, depth: u32) -> Task {
        let (budget, budget_drain) = (self.config.task_budget, self.run.drain.get());
        Task { state: State::Queued, content, joiner, waker: None, site, context, budget, depth, budget_drain }
    }

    #[inline(always)]
    pub(super) fn add_task(&self, site: Site, content: impl FnOnce() -> Content) -> Key {
        let (context, depth) = (context::Context::capture(), self.tasks.next_depth.get());
        let task = || self.new_task(site, content(), Joiner::Idle, context, depth);
        let key = self.tasks.table.borrow_mut().insert_with(task);
        if depth <= self.config.task_budget {
            self.in_microtask(Microtask::Poll(key))
        } else {
            self.defer(key, site)
        }
        key
    }

    #[cold]
    fn defer(&self, key: Key, site: Site) {
        self.in_check_phase(Self::callback(site, move |core| core.in_microtask(Microtask::Poll(key))));
    }

    /// Queues a task that has run before.
    #[inline]
    fn requeue(&self, key: Key, task: &mut Task) {
        task.state = State::Queued;
        if task.budget_drain == self.run.drain.get() {
            let Some(budget) = task.budget.checked_sub(1) else { return self.defer(key, task.site) };
            task.budget = budget;
        }
        self.in_microtask(Microtask::Poll(key));
    }

    /// Moves a task whose handle was dropped at once out of the table. Its entry is twice the size of a microtask.
    #[inline]
    pub(super) fn detach_if_newest(&self, key: Key) -> bool {
        let mut table = self.tasks.table.borrow_mut();
        let Some(task) = table.get_mut(key).filter(|task| task.is_untouched()) else { return false };
        let detached = self.queues.microtasks.change_newest(|newest| {
            matches!(newest, Microtask::Poll(polled) if *polled == key).then_some(())?;
            let Content::Unpolled(seed) = mem::take(&mut task.content) else { return None };
            *newest = Microtask::Start(Detached { seed, site: task.site }, task.depth);
            Some(())
        });
        detached.map(|()| table.discard(key)).is_some()
    }

    pub(super) fn wake_task(&self, key: Key) {
        let mut table = self.tasks.table.borrow_mut();
        let Some(task) = table.get_mut(key) else { return };
        match task.state {
            State::Waiting => self.requeue(key, task),
            State::Running => task.state = State::WokenWhileRunning,
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn start_task(&self, Detached { seed, site }: Detached, depth: u32) {
        let task = || self.new_task(site, Content::Elsewhere, Joiner::Gone, context::Context::NONE, depth);
        let key = self.tasks.table.borrow_mut().insert_with(task);
        self.poll_body(key, seed.call(()));
    }

    pub(crate) fn poll_task(&self, key: Key) {
        let mut table = self.tasks.table.borrow_mut();
        let Some(task) = table.get_mut(key).filter(|task| task.state == State::Queued) else { return };
        let Some(body) = task.take_body() else { return };
        drop(table);
        self.poll_body(key, body);
    }

    fn poll_body(&self, key: Key, mut body: Pin<Box<dyn Body>>) {
        match self.poll_as_task(key, |cx| body.as_mut().poll(cx)) {
            Ok(Poll::Ready(())) => self.finish_task(key, Some(body), None),
            Ok(Poll::Pending) => {
                let mut table = self.tasks.table.borrow_mut();
                let task = &mut table[key.slot()];
                if task.state != State::AbortedWhileRunning {
                    task.content = Content::Body(body);
                    return;
                }
                drop(table);
                self.finish_task(key, Some(body), Some(cancelled("task")));
            }
            Err(panic) => self.finish_task(key, Some(body), Some((*panic).into())),
        }
    }

    /// Calls `poll` with the task's waker and budget, and queues the task again if it woke itself.
    #[inline]
    pub(super) fn poll_as_task(
        &self,
        key: Key,
        poll: impl FnOnce(&mut Context<'_>) -> Poll<()>,
    ) -> Result<Poll<()>, Box<Panic>> {
        let (waker, site, context) = self.prepare_poll(key);
        let _observed = self.observe(Activity::Task, site);
        let watching = self.simulators_waker(key, site, &waker.waker);
        let mut cx = Context::from_waker(watching.as_ref().unwrap_or(&waker.waker));
        let polled = Panic::catch(site, || context.run(|| poll(&mut cx)));
        drop(watching);
        let budget = self.tasks.budget.take().unwrap_or_default();
        self.tasks.next_depth.set(0);
        match polled {
            Ok(Poll::Pending) => self.suspend(key, waker, budget),
            _ if waker.has_clones() => {}
            _ => self.tasks.spare_waker.set(Some(waker)),
        }
        polled
    }

    #[inline(always)]
    fn prepare_poll(&self, key: Key) -> (ReusableWaker, Site, context::Context) {
        let task = &mut self.tasks.table.borrow_mut()[key.slot()];
        task.state = State::Running;
        if mem::replace(&mut task.budget_drain, self.run.drain.get()) != self.run.drain.get() {
            (task.budget, task.depth) = (self.config.task_budget, 0);
        }
        self.tasks.next_depth.set(task.depth + 1);
        self.tasks.budget.set(Some(task.budget));
        let waker = task.waker.take().or_else(|| self.tasks.spare_waker.take());
        (waker.unwrap_or_else(|| ReusableWaker::new(self)).aim_at(key), task.site, task.context.clone())
    }

    fn suspend(&self, key: Key, waker: ReusableWaker, budget: u32) {
        let task = &mut self.tasks.table.borrow_mut()[key.slot()];
        (task.waker, task.budget) = (Some(waker), budget);
        match task.state {
            State::Running => task.state = State::Waiting,
            State::WokenWhileRunning => self.requeue(key, task),
            _ => {}
        }
    }

    /// Keeps the outcome for the join handle, if there still is one.
    #[inline(always)]
    pub(super) fn finish_task(&self, key: Key, mut body: Option<Pin<Box<dyn Body>>>, mut failure: Option<io::Error>) {
        let mut table = self.tasks.table.borrow_mut();
        let task = &mut table[key.slot()];
        let (site, context) = (task.site, mem::take(&mut task.context));
        let joiner = mem::replace(&mut task.joiner, Joiner::Idle);
        if let Joiner::Gone = joiner {
            table.discard(key);
        } else {
            (task.state, task.waker) = (State::Finished, None);
            task.content =
                failure.take().map(Content::Failure).or_else(|| body.take().map(Content::Body)).unwrap_or_default();
        }
        drop(table);
        if let Some(Ok(panic)) = failure.map(io::Error::downcast::<Panic>) {
            self.uncaught(panic);
        }
        self.guard_as(Activity::Cleanup, site, || {
            if let Joiner::Waiting(waker) = joiner {
                waker.wake();
            }
            drop((body, context));
        });
    }

    /// Charges I/O that is ready at once to the running task's budget, so that a fast peer cannot starve the loop.
    #[inline]
    pub fn budgeted<T>(&self, cx: &Context<'_>, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        if self.tasks.budget.get() == Some(0) {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let polled = poll();
        if polled.is_ready() {
            self.tasks.budget.update(|budget| budget.map(|left| left.saturating_sub(1)));
        }
        polled
    }
}
