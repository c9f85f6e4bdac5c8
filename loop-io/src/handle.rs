//! What streams, feeds and children have in common: the loop owns them, and users hold counted handles.

use phaseloop_core::internal::{Core, LoopId, Resource, closed, loop_is_gone};
use phaseloop_scheduler::{Endpoint, IoId, PhaseScheduler, Site, Sockets};
use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;
use std::{fmt, io};

/// A resource that users hold handles to.
pub(crate) trait Counted: Resource {
    fn registration(&self) -> &Registration;

    /// The last handle has been dropped.
    fn on_release(self: Rc<Self>, core: &Core);
}

/// A resource's place in its loop.
pub(crate) struct Registration {
    pub(crate) owner: LoopId,
    pub(crate) io: IoId,
    pub(crate) site: Site,
    handles: Cell<u32>,
    is_open: Cell<bool>,
    holds_loop: Cell<bool>,
    /// For a resource that has a close callback. Here it takes up no room.
    pub(crate) close_was_reported: Cell<bool>,
}

impl Registration {
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.is_open.get()
    }

    /// The loop, while the resource is open.
    #[inline]
    pub(crate) fn core(&self) -> Option<Rc<Core>> {
        self.is_open().then(|| self.owner.get())?
    }

    /// The error for using a resource that is not open.
    pub(crate) fn not_open(&self, what: &str) -> io::Error {
        if self.owner.get().is_some() { closed(what) } else { loop_is_gone() }
    }

    #[inline]
    pub(crate) fn hold_loop(&self, core: &Core, holds_loop: bool) {
        if self.holds_loop.replace(holds_loop) != holds_loop && self.is_open() {
            core.set_resource_ref(self.io, holds_loop);
        }
    }

    pub(crate) fn ask<T>(&self, call: impl FnOnce(&mut dyn PhaseScheduler, IoId) -> io::Result<T>) -> io::Result<T> {
        call(&mut *self.core().ok_or_else(|| self.not_open("socket"))?.scheduler(), self.io)
    }

    pub(crate) fn on_socket<T>(&self, call: impl FnOnce(&mut dyn Sockets, IoId) -> io::Result<T>) -> io::Result<T> {
        self.ask(|scheduler, io| call(scheduler.sockets()?, io))
    }

    pub(crate) fn local_addr(&self) -> io::Result<Endpoint> {
        self.on_socket(|sockets, io| sockets.local_addr(io))
    }

    pub(crate) fn peer_addr(&self) -> io::Result<Endpoint> {
        self.on_socket(|sockets, io| sockets.peer_addr(io))
    }

    pub(crate) fn describe(&self, f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
        let opened_at = format_args!("{}", self.site);
        f.debug_struct(name).field("opened_at", &opened_at).field("is_open", &self.is_open()).finish_non_exhaustive()
    }

    pub(crate) fn close(&self, core: &Core) {
        if self.is_open.replace(false) {
            core.scheduler().close(self.io);
            core.remove_resource(self.io);
        }
    }

    /// Leaves it for the backend to close when that is dropped.
    pub(crate) fn abandon(&self) {
        self.is_open.set(false);
    }
}

/// Keeps a resource from closing by itself.
pub(crate) struct Handle<R: Counted>(Rc<R>);

impl<R: Counted> Handle<R> {
    /// Hands something that the backend has opened to the loop.
    pub(crate) fn register(core: &Core, io: IoId, site: Site, make: impl FnOnce(Registration) -> R) -> Self {
        let (handles, holds_loop, close_was_reported) = Default::default();
        let resource = Rc::new(make(Registration {
            owner: core.id(),
            io,
            site,
            handles,
            is_open: true.into(),
            holds_loop,
            close_was_reported,
        }));
        core.add_resource(io, site, resource.clone());
        Self::new(resource)
    }

    #[inline]
    pub(crate) fn new(resource: Rc<R>) -> Self {
        resource.registration().handles.update(|handles| handles + 1);
        Self(resource)
    }

    /// The resource, without the effect of a handle.
    pub(crate) fn uncounted(&self) -> Rc<R> {
        self.0.clone()
    }

    /// Calls `f` in a tick, with a handle.
    pub(crate) fn in_tick(&self, core: &Core, f: impl FnOnce(&Self, &Core) + 'static) {
        let this = self.clone();
        core.in_tick(Core::callback(self.registration().site, move |core| f(&this, core)));
    }

    /// Reports a write that the kernel took at once. A chain of writes to a fast peer must not keep the drain from ending.
    pub(crate) fn report_write(&self, core: &Core, report: fn(&Self, &Core)) {
        let this = self.clone();
        core.in_tick_within_budget(self.registration().site, move |core| report(&this, core));
    }
}

impl<R: Counted> Clone for Handle<R> {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl<R: Counted> Deref for Handle<R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        &self.0
    }
}

impl<R: Counted> Drop for Handle<R> {
    #[inline]
    fn drop(&mut self) {
        let registration = self.0.registration();
        registration.handles.update(|handles| handles - 1);
        if registration.handles.get() == 0
            && let Some(core) = registration.core()
        {
            self.0.clone().on_release(&core);
        }
    }
}
