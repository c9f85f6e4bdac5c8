//! User code as the loop stores it: together with the line that scheduled it.

use crate::context::Context;
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::Site;
use std::cell::Cell;

/// A closure that runs once.
pub struct Callback {
    pub(crate) f: InlineFn,
    pub(crate) site: Site,
}

impl Callback {
    /// A closure of the library's own.
    #[inline]
    pub fn new(site: Site, f: impl FnOnce() + 'static) -> Self {
        Self { f: InlineFn::new(|()| f()), site }
    }

    /// A closure that the user is scheduling, and that keeps the current context.
    #[inline]
    #[track_caller]
    pub fn of_user(f: impl FnOnce() + 'static) -> Self {
        Self { f: Context::bind(|()| f()), site: Site::caller() }
    }
}

/// A closure, its site and its context in one allocation, which coerces to a `dyn` closure.
pub struct Handler<F: ?Sized> {
    pub(crate) site: Site,
    pub(crate) context: Context,
    pub(crate) f: F,
}

impl<F> Handler<F> {
    /// Keeps the caller's line and the current context.
    #[track_caller]
    pub fn new(f: F) -> Box<Self> {
        Box::new(Self { site: Site::caller(), context: Context::capture(), f })
    }
}

/// A place for the handler of one kind of event. It is empty while that handler runs.
pub struct Hook<F: ?Sized>(Cell<Option<Box<Handler<F>>>>);

impl<F: ?Sized> Default for Hook<F> {
    fn default() -> Self {
        Self(Cell::new(None))
    }
}

impl<F: ?Sized> Hook<F> {
    /// Replaces the handler.
    pub fn set(&self, handler: Box<Handler<F>>) {
        self.0.set(Some(handler));
    }

    /// Drops the handler.
    pub fn clear(&self) {
        self.0.set(None);
    }

    /// Takes the handler out.
    pub fn take(&self) -> Option<Box<Handler<F>>> {
        self.0.take()
    }

    /// Whether it has a handler that is not running.
    pub fn is_set(&self) -> bool {
        let handler = self.0.take();
        let is_set = handler.is_some();
        self.0.set(handler);
        is_set
    }
}
