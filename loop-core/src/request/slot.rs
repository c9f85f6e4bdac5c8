//! Where a request's result meets whoever waits for it.

use crate::context::Context;
use crate::error::loop_is_gone;
use crate::state::current::LoopId;
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::Site;
use std::cell::Cell;
use std::io;
use std::rc::Rc;
use std::task::Waker;

pub(super) struct Slot<T: 'static> {
    pub(super) owner: LoopId,
    pub(super) state: Cell<State<T>>,
    pub(super) was_polled: Cell<bool>,
    pub(super) take_back: Cell<Option<Box<TakeBack<T>>>>,
}

type TakeBack<T> = dyn FnOnce(io::Result<T>);

#[derive(Default)]
pub(super) enum State<T: 'static> {
    Awaited(Waker),
    CallsBack(Site, InlineFn<io::Result<T>>),
    Ready(io::Result<T>),
    /// The result has been taken, or is not wanted.
    #[default]
    Spent,
}

impl<T> Slot<T> {
    #[inline]
    pub(super) fn new(owner: LoopId) -> (Rc<Self>, Settler<T>) {
        let state = Cell::new(State::Awaited(Waker::noop().clone()));
        let slot = Rc::new(Self { owner, state, was_polled: Cell::new(false), take_back: Cell::new(None) });
        (slot.clone(), Settler(slot))
    }

    pub(super) fn discard(&self, result: io::Result<T>) {
        match (self.take_back.take().filter(|_| self.was_polled.get()), result) {
            (Some(take_back), result) => take_back(result),
            (None, Err(error)) => self.owner.get().map_or((), |core| core.unobserved(error)),
            (None, Ok(_)) => {}
        }
    }

    fn offer(&self, result: io::Result<T>, waker: Waker) {
        self.state.set(State::Ready(result));
        waker.wake();
    }
}

/// The library's end of a request. If it is dropped unsettled, the request fails as if the loop had been dropped.
pub struct Settler<T: 'static>(Rc<Slot<T>>);

impl<T> Settler<T> {
    /// Calls the request's callback here and now, or wakes its task.
    #[inline]
    pub fn settle(self, result: io::Result<T>) {
        match self.0.state.take() {
            State::Awaited(waker) => self.0.offer(result, waker),
            // One request's callback can settle another, whose own callback must not see its context.
            State::CallsBack(site, f) => {
                if let Some(core) = self.0.owner.get() {
                    core.guard(site, || Context::NONE.run(|| f.call(result)));
                }
            }
            _ => self.0.discard(result),
        }
    }

    /// Whether a task or a callback may still take the result.
    pub fn is_wanted(&self) -> bool {
        let state = self.0.state.take();
        let is_wanted = !matches!(state, State::Spent);
        self.0.state.set(state);
        is_wanted
    }
}

impl<T> Drop for Settler<T> {
    #[inline]
    fn drop(&mut self) {
        match self.0.state.take() {
            State::Awaited(waker) => self.0.offer(Err(loop_is_gone()), waker),
            ready @ State::Ready(_) => self.0.state.set(ready),
            State::CallsBack(..) | State::Spent => {}
        }
    }
}
