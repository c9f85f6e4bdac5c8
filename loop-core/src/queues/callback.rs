//! User code as the loop stores it: together with the line that scheduled it.

use crate::context::Context;
use crate::diagnostics::{Activity, Site};
use crate::run::state::Core;
use phaseloop_inline_fn::InlineFn;
use std::cell::Cell;

/// A closure that runs once.
pub(crate) struct Callback {
    pub(crate) f: InlineFn,
    pub(crate) site: Site,
}

impl Callback {
    #[inline]
    pub(crate) fn new(site: Site, f: impl FnOnce() + 'static) -> Self {
        Self { f: InlineFn::new(|()| f()), site }
    }

    /// A closure that the user is scheduling, and that keeps the current context.
    #[inline]
    #[track_caller]
    pub(crate) fn of_user(f: impl FnOnce() + 'static) -> Self {
        Self { f: Context::bind(|()| f()), site: Site::caller() }
    }

    #[inline]
    pub(crate) fn run(self, core: &Core) {
        self.run_as(Activity::Callback, core);
    }

    #[inline]
    pub(crate) fn run_as(self, activity: Activity, core: &Core) {
        core.guard_as(activity, self.site, || self.f.call(()));
    }
}

/// A closure, its site and its context in one allocation, which coerces to a `dyn` closure.
pub(crate) struct Sited<F: ?Sized> {
    pub(crate) site: Site,
    context: Context,
    pub(crate) f: F,
}

impl<F> Sited<F> {
    #[track_caller]
    pub(crate) fn new(f: F) -> Box<Self> {
        Box::new(Self { site: Site::caller(), context: Context::capture(), f })
    }
}

impl<F: ?Sized> Sited<F> {
    #[inline]
    pub(crate) fn call(&mut self, core: &Core, call: impl FnOnce(&mut F)) {
        core.guard(self.site, || self.context.run(|| call(&mut self.f)));
    }
}

/// A place for the callback of one kind of event. It is empty while that callback runs.
pub(crate) struct Hook<F: ?Sized>(Cell<Option<Box<Sited<F>>>>);

impl<F: ?Sized> Default for Hook<F> {
    fn default() -> Self {
        Self(Cell::new(None))
    }
}

impl<F: ?Sized> Hook<F> {
    pub(crate) fn set(&self, callback: Box<Sited<F>>) {
        self.0.set(Some(callback));
    }

    pub(crate) fn clear(&self) {
        self.0.set(None);
    }

    pub(crate) fn take(&self) -> Option<Box<Sited<F>>> {
        self.0.take()
    }

    pub(crate) fn is_set(&self) -> bool {
        let callback = self.0.take();
        let is_set = callback.is_some();
        self.0.set(callback);
        is_set
    }

    /// Calls the callback, and keeps it unless it set another in its place.
    pub(crate) fn call(&self, core: &Core, call: impl FnOnce(&mut F)) {
        let Some(mut callback) = self.0.take() else { return };
        callback.call(core, call);
        if !self.is_set() {
            self.set(callback);
        }
    }
}
