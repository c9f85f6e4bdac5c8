//! One result, for a callback or for a task.

pub(crate) mod operations;
pub(crate) mod outcome;

use crate::context;
use crate::diagnostics::Site;
use crate::error::loop_is_gone;
use crate::queues::callback::Callback;
use crate::request::operations::Recipient;
use crate::run::current::{self, LoopId};
use crate::run::state::Core;
use crate::scheduler::{Op, OpId, Reply};
use phaseloop_inline_fn::InlineFn;
use std::cell::Cell;
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};
use std::{fmt, io};

/// Work that has already started. Await it, or give it a callback with [`on_done`](Self::on_done).
///
/// The callback runs in the phase in which the work ends, and an awaiting task in the drain right after. Dropping a
/// request discards the result, but the work carries on and holds the loop; [`cancel`](Self::cancel) ends it.
#[must_use = "the work carries on, but its result and any error are lost"]
pub struct Request<T: 'static> {
    slot: Rc<Slot<T>>,
    work: Work,
}

struct Slot<T: 'static> {
    owner: LoopId,
    state: Cell<State<T>>,
}

#[derive(Default)]
enum State<T: 'static> {
    Awaited(Waker),
    CallsBack(Site, InlineFn<io::Result<T>>),
    Ready(io::Result<T>),
    /// The result has been taken, or is not wanted.
    #[default]
    Spent,
}

impl<T> Request<T> {
    /// A request that the loop settles itself.
    pub(crate) fn pending(owner: LoopId) -> (Self, Settler<T>) {
        let slot = Rc::new(Slot { owner, state: Cell::new(State::Awaited(Waker::noop().clone())) });
        (Self { slot: slot.clone(), work: Work::Certain }, Settler(slot))
    }

    /// A request for one operation of the scheduler.
    pub(crate) fn submit(
        core: &Core,
        site: Site,
        op: Op,
        decode: impl FnOnce(io::Result<Reply>) -> io::Result<T> + 'static,
    ) -> Self {
        let (mut request, settler) = Self::pending(core.id);
        request.work = Work::Op(core.submit(site, op, Recipient::once(move |result| settler.settle(decode(result)))));
        request
    }

    /// A request for work of several steps, which sees to cancelling itself.
    pub(crate) fn cancelled_by(mut self, steps: Weak<dyn Steps>) -> Self {
        self.work = Work::Steps(steps);
        self
    }

    /// A request for the outcome of a task. A callback gets it in a tick.
    #[track_caller]
    pub(crate) fn of_task(core: &Core, task: impl Future<Output = io::Result<T>> + 'static) -> Self {
        let ((request, settler), site) = (Self::pending(core.id), Site::caller());
        crate::task::spawn(async move {
            let result = task.await;
            current::get("a task").ticks.push(Callback::new(site, || settler.settle(result)));
        });
        request
    }

    /// A request that fails from a pending callback, or at once if the loop is gone.
    pub(crate) fn failed(owner: LoopId, site: Site, error: io::Error) -> Self {
        let (request, settler) = Self::pending(owner);
        if let Some(core) = owner.get() {
            core.pending.push(Callback::new(site, || settler.settle(Err(error))));
        }
        request
    }

    /// Calls `f` with the result, never inside this call. If the result is already there, `f` runs as a tick.
    ///
    /// If the loop is dropped first, `f` is dropped without being called.
    #[track_caller]
    pub fn on_done(self, f: impl FnOnce(io::Result<T>) + 'static) {
        let Some(core) = self.slot.owner.get() else { return };
        match self.slot.state.take() {
            State::Ready(result) => core.ticks.push(Callback::of_user(|| f(result))),
            State::Awaited(_) => self.slot.state.set(State::CallsBack(Site::caller(), context::Context::bind(f))),
            _ => panic!("`on_done` was called on a `Request` that had been awaited to its end"),
        }
    }

    /// Asks for the work to be given up, so that the request fails with `Interrupted`.
    ///
    /// A connect can be cancelled until it is made, and a job, a lookup, a call on a path or a `read_at` while it waits
    /// for a thread. Anything else ends with its real result.
    pub fn cancel(&self) {
        self.canceller().cancel();
    }

    /// A handle that can still cancel after [`on_done`](Self::on_done) has consumed the request.
    pub fn canceller(&self) -> Canceller {
        Canceller { owner: self.slot.owner, work: self.work.clone() }
    }
}

impl<T> Future for Request<T> {
    type Output = io::Result<T>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        match self.slot.state.take() {
            State::Ready(result) => Poll::Ready(result),
            State::Awaited(mut waker) => {
                waker.clone_from(cx.waker());
                self.slot.state.set(State::Awaited(waker));
                Poll::Pending
            }
            _ => panic!("a `Request` was polled after it had finished"),
        }
    }
}

impl<T> Drop for Request<T> {
    fn drop(&mut self) {
        match self.slot.state.take() {
            State::Ready(result) => self.slot.discard(result),
            calls_back @ State::CallsBack(..) => self.slot.state.set(calls_back),
            State::Awaited(_) | State::Spent => {}
        }
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}

impl<T> Slot<T> {
    fn discard(&self, result: io::Result<T>) {
        if let (Err(error), Some(core)) = (result, self.owner.get()) {
            core.unobserved(error);
        }
    }

    fn offer(&self, result: io::Result<T>, waker: Waker) {
        self.state.set(State::Ready(result));
        waker.wake();
    }
}

/// The loop's end of a [`Request`]. It is dropped unsettled only when the loop is.
pub(crate) struct Settler<T: 'static>(Rc<Slot<T>>);

impl<T> Settler<T> {
    pub(crate) fn settle(self, result: io::Result<T>) {
        match (self.0.state.take(), self.0.owner.get()) {
            (State::Awaited(waker), _) => self.0.offer(result, waker),
            // One request's callback can settle another, whose own callback must not see its context.
            (State::CallsBack(site, f), Some(core)) => {
                core.guard(site, || context::Context::NONE.run(|| f.call(result)))
            }
            _ => self.0.discard(result),
        }
    }
}

impl<T> Drop for Settler<T> {
    fn drop(&mut self) {
        match self.0.state.take() {
            State::Awaited(waker) => self.0.offer(Err(loop_is_gone()), waker),
            ready @ State::Ready(_) => self.0.state.set(ready),
            State::CallsBack(..) | State::Spent => {}
        }
    }
}

/// What there is to cancel.
#[derive(Clone, Debug)]
enum Work {
    Certain,
    Op(OpId),
    Steps(Weak<dyn Steps>),
}

pub(crate) trait Steps {
    fn cancel(&self, core: &Core);
}

/// Cancels one [`Request`]. Once that has ended, it does nothing.
#[derive(Clone, Debug)]
pub struct Canceller {
    owner: LoopId,
    work: Work,
}

impl Canceller {
    /// See [`Request::cancel`].
    pub fn cancel(&self) {
        let Some(core) = self.owner.get() else { return };
        match &self.work {
            Work::Certain => {}
            Work::Op(op) => core.scheduler().cancel(*op),
            Work::Steps(steps) => steps.upgrade().into_iter().for_each(|steps| steps.cancel(&core)),
        }
    }
}
