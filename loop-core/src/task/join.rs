//! Starting a task and waiting for it.

use crate::error::cancelled;
use crate::state::Core;
use crate::state::current::{self, LoopId};
use crate::state::tasks::{Content, Joiner, State};
use crate::task_body;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, io};

/// Runs `future` on the loop. It need not be `Send`.
///
/// Each poll is a microtask, the first one too. A waiting task does not hold the loop, but the timer or I/O that it
/// waits for does.
#[doc(alias = "spawn_local")]
#[inline]
#[track_caller]
pub fn spawn<F: Future + 'static>(future: F) -> JoinHandle<F::Output> {
    let core = current::get("spawn");
    let key = core.add_task(Site::caller(), || Content::Unpolled(task_body::seed(future)));
    JoinHandle { owner: core.id, key, output: PhantomData }
}

/// The outcome of a task. Dropping the handle leaves the task running, and discards its output, an `Err` too.
///
/// Awaiting it fails with a [`Panic`](crate::Panic) inside if the task panicked, with `Interrupted` if it was
/// aborted, and with `NotConnected` if its loop has been dropped. A panic that no one awaits is uncaught.
pub struct JoinHandle<T> {
    owner: LoopId,
    key: Key,
    output: PhantomData<fn() -> T>,
}

impl<T> JoinHandle<T> {
    /// Drops the task's future, unless it has finished. A task that aborts itself runs on to its next wait.
    pub fn abort(&self) {
        let key = self.key;
        self.owner.anywhere(move |core| abort(core, key));
    }

    /// Whether awaiting the handle would end at once.
    pub fn is_finished(&self) -> bool {
        let state = self.owner.get().and_then(|core| Some(core.tasks.table.borrow().get(self.key)?.state));
        state.is_none_or(|state| state == State::Finished)
    }
}

impl<T: 'static> Future for JoinHandle<T> {
    type Output = io::Result<T>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let core = self.owner.require()?;
        if !self.is_finished() {
            let mut joiner = Joiner::Waiting(cx.waker().clone());
            std::mem::swap(&mut core.tasks.table.borrow_mut()[self.key.slot()].joiner, &mut joiner);
            return Poll::Pending;
        }
        let task = core.tasks.table.borrow_mut().remove(self.key);
        let output = match task.expect("a `JoinHandle` was polled after it had finished").content {
            Content::Failure(failure) => return Poll::Ready(Err(failure)),
            Content::Body(mut body) => {
                body.as_mut().output().and_then(|output| output.downcast_mut::<Option<T>>()?.take())
            }
            Content::Unpolled(_) | Content::Elsewhere => None,
        };
        Poll::Ready(Ok(output.expect("a task ends with an output or a failure")))
    }
}

impl<T> Drop for JoinHandle<T> {
    #[inline]
    fn drop(&mut self) {
        let key = self.key;
        self.owner.anywhere(move |core| _ = (!core.detach_if_newest(key)).then(|| detach(core, key)));
    }
}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle").field("is_finished", &self.is_finished()).finish_non_exhaustive()
    }
}

fn abort(core: &Core, key: Key) {
    let mut table = core.tasks.table.borrow_mut();
    let Some(task) = table.get_mut(key) else { return };
    match task.state {
        State::Running | State::WokenWhileRunning => task.state = State::AbortedWhileRunning,
        State::Waiting | State::Queued => {
            let body = task.take_body();
            drop(table);
            core.finish_task(key, body, Some(cancelled("task")));
        }
        State::AbortedWhileRunning | State::Finished => {}
    }
}

fn detach(core: &Core, key: Key) {
    let mut table = core.tasks.table.borrow_mut();
    let Some(task) = table.get_mut(key) else { return };
    let joiner = std::mem::replace(&mut task.joiner, Joiner::Gone);
    let finished = if task.state == State::Finished { table.remove(key) } else { None };
    drop(table);
    drop(joiner);
    if let Some(Content::Failure(failure)) = finished.map(|task| task.content) {
        core.unobserved(failure);
    }
}
