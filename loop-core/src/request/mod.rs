//! One result, for a callback or for a task.

pub(crate) mod outcome;
mod slot;

pub use slot::Settler;

use crate::callback::Callback;
use crate::context;
use crate::local::Local;
use crate::state::Core;
use crate::state::current::LoopId;
use crate::state::operations::WorkKind;
use phaseloop_scheduler::internal::Answer;
use phaseloop_scheduler::{Call, OpId, Site};
use slot::{Slot, State};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll};
use std::{fmt, io};

/// Work that has already started. Await it, or give it a callback with [`on_done`](Self::on_done).
///
/// The callback runs in the phase in which the work ends, and an awaiting task in the drain right after.
///
/// # Cancelling
///
/// A request that is dropped without having been awaited carries on and holds the loop. Only its result is lost.
///
/// One that has been polled and is then dropped, as by [`timeout`](crate::time::timeout) or `select`, is withdrawn: a
/// connect is closed, work that waits for a thread is dropped, and nothing of it holds the loop or takes input any more.
/// What cannot be undone carries on, such as a job that is running, a datagram that is queued, or a call that changes a file.
#[must_use = "the work carries on, but its result and any error are lost"]
pub struct Request<T: 'static>(Local<Claim<T>>);

/// The user's end of a slot.
struct Claim<T: 'static> {
    slot: Rc<Slot<T>>,
    work: Work,
}

/// What there is to cancel.
#[derive(Clone, Debug)]
enum Work {
    Certain,
    Operation(OpId),
    Steps(Weak<dyn Steps>),
}

/// Work of several steps, which sees to cancelling itself.
pub trait Steps {
    /// [`Request::cancel`] has been called.
    fn cancel(self: Rc<Self>, _core: &Core) {}

    /// The task that waited for the result has given up.
    fn withdraw(self: Rc<Self>, _core: &Core) {}
}

/// For phaseloop's own crates.
#[doc(hidden)]
impl<T> Request<T> {
    /// A request that the library settles itself.
    #[inline]
    pub fn pending(owner: LoopId) -> (Self, Settler<T>) {
        let (slot, settler) = Slot::new(owner);
        (Self(Local::new(owner, Claim { slot, work: Work::Certain })), settler)
    }

    /// A request that fails from a pending callback, or at once if the loop is gone.
    pub fn failed(owner: LoopId, site: Site, error: io::Error) -> Self {
        let (request, settler) = Self::pending(owner);
        if let Some(core) = owner.get() {
            core.in_pending_phase(Callback::new(site, || settler.settle(Err(error))));
        }
        request
    }

    /// A request for one call on another thread. `decode` gets its result on the loop's.
    #[inline]
    pub fn of_call<Tools: ?Sized, About: 'static, Raw: 'static>(
        core: &Core,
        site: Site,
        kind: &'static WorkKind<Call<Tools>>,
        (call, answer): (Call<Tools>, Answer<About, Raw>),
        decode: impl FnOnce(io::Result<Raw>, &About) -> io::Result<T> + 'static,
    ) -> Self {
        let (mut request, settler) = Self::pending(core.id);
        let then = move |ran: io::Result<()>| settler.settle(decode(ran.and_then(|()| answer.take()), answer.about()));
        request.0.work = Work::Operation(core.start_operation(site, kind, call, then));
        request
    }

    /// Leaves cancelling to `steps`.
    pub fn made_of(mut self, steps: &Rc<impl Steps + 'static>) -> Self {
        let steps = Rc::downgrade(steps);
        self.0.work = Work::Steps(steps);
        self
    }

    /// Gives `take_back` the result if a task waits for it and then gives up, so that the next one gets it.
    pub fn returning_to(self, take_back: impl FnOnce(io::Result<T>) + 'static) -> Self {
        self.0.slot.take_back.set(Some(Box::new(take_back)));
        self
    }
}

impl<T> Request<T> {
    /// Calls `f` with the result, never inside this call. If the result is already there, `f` runs as a tick.
    ///
    /// If the loop is dropped first, `f` is dropped without being called.
    #[track_caller]
    pub fn on_done(self, f: impl FnOnce(io::Result<T>) + 'static) {
        let slot = &self.0.slot;
        let Some(core) = slot.owner.get() else { return };
        match slot.state.take() {
            State::Ready(result) => core.in_tick(Callback::of_user(|| f(result))),
            State::Awaited(_) => slot.state.set(State::CallsBack(Site::caller(), context::Context::bind(f))),
            _ => panic!("`on_done` was called on a `Request` that had been awaited to its end"),
        }
    }

    /// Asks for the work to be given up, so that the request fails with `Interrupted`.
    ///
    /// A connect can be cancelled until it is made, and a job, a lookup, a call on a path or a `read_at` while it waits
    /// for a thread. Anything else ends with its real result.
    pub fn cancel(&self) {
        self.0.work.cancel(self.0.slot.owner);
    }

    /// A handle that can still cancel after [`on_done`](Self::on_done) has consumed the request.
    pub fn canceller(&self) -> Canceller {
        let owner = self.0.slot.owner;
        Canceller { owner, work: Local::new(owner, self.0.work.clone()) }
    }
}

impl<T> Future for Request<T> {
    type Output = io::Result<T>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let slot = &self.0.slot;
        match slot.state.take() {
            State::Ready(result) => Poll::Ready(result),
            State::Awaited(mut waker) => {
                waker.clone_from(cx.waker());
                slot.state.set(State::Awaited(waker));
                slot.was_polled.set(true);
                Poll::Pending
            }
            _ => panic!("a `Request` was polled after it had finished"),
        }
    }
}

impl<T> Drop for Claim<T> {
    #[inline]
    fn drop(&mut self) {
        match self.slot.state.take() {
            State::Ready(result) => self.slot.discard(result),
            calls_back @ State::CallsBack(..) => self.slot.state.set(calls_back),
            State::Awaited(_) if self.slot.was_polled.get() => self.work.withdraw(self.slot.owner),
            State::Awaited(_) | State::Spent => {}
        }
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}

impl Work {
    fn cancel(&self, owner: LoopId) {
        let Some(core) = owner.get() else { return };
        match self {
            Self::Certain => {}
            Self::Operation(id) => _ = core.cancel_operation(*id),
            Self::Steps(steps) => steps.upgrade().into_iter().for_each(|steps| steps.cancel(&core)),
        }
    }

    fn withdraw(&self, owner: LoopId) {
        let Some(core) = owner.get() else { return };
        match self {
            Self::Certain => {}
            Self::Operation(id) => core.withdraw_operation(*id),
            Self::Steps(steps) => steps.upgrade().into_iter().for_each(|steps| steps.withdraw(&core)),
        }
    }
}

/// Cancels one [`Request`]. Once that has ended, it does nothing.
#[derive(Clone)]
pub struct Canceller {
    owner: LoopId,
    work: Local<Work>,
}

impl Canceller {
    /// See [`Request::cancel`].
    pub fn cancel(&self) {
        self.work.cancel(self.owner);
    }
}

impl fmt::Debug for Canceller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canceller").finish_non_exhaustive()
    }
}
