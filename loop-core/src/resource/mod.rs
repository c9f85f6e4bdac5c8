//! What streams, feeds and children have in common: the loop owns them, and users hold counted handles.

pub(crate) mod feed;
pub(crate) mod inbox;
#[cfg(feature = "tokio")]
mod tokio;

use crate::diagnostics::{Born, HolderKind, Site};
use crate::error::{closed, loop_is_gone};
use crate::run::current::LoopId;
use crate::run::state::Core;
use crate::scheduler::{Control, Event, IoId, Reply};
use crate::table::Key;
use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;
use std::{fmt, io};

pub(crate) trait Resource: 'static {
    fn registration(&self) -> &Registration;

    /// For the list of what holds the loop.
    fn describe(&self) -> (HolderKind, String);

    /// An event of the operation that it keeps in flight.
    fn on_event(self: Rc<Self>, core: &Core, event: Event);

    /// The last handle has been dropped.
    fn on_release(self: Rc<Self>, core: &Core);

    /// The loop is being dropped: drop all callbacks, and call none.
    fn abandon(&self);
}

/// A resource's place in its loop.
pub(crate) struct Registration {
    pub(crate) owner: LoopId,
    pub(crate) io: IoId,
    pub(crate) site: Site,
    /// `None` once closed.
    entry: Cell<Option<Key>>,
    handles: Cell<u32>,
}

impl Registration {
    pub(crate) fn is_open(&self) -> bool {
        self.entry.get().is_some()
    }

    pub(crate) fn has_handles(&self) -> bool {
        self.handles.get() > 0
    }

    /// The loop, while the resource is open.
    pub(crate) fn core(&self) -> Option<Rc<Core>> {
        self.entry.get().and_then(|_| self.owner.get())
    }

    /// The error for using a resource that is not open.
    pub(crate) fn not_open(&self, what: &str) -> io::Error {
        if self.owner.get().is_some() { closed(what) } else { loop_is_gone() }
    }

    pub(crate) fn control<'a>(&self, request: impl FnOnce(IoId) -> Control<'a>) -> io::Result<Reply> {
        self.core().ok_or_else(|| self.not_open("socket"))?.scheduler().control(request(self.io))
    }

    /// An address in words, if it has that one.
    pub(crate) fn address(&self, which: fn(IoId) -> Control<'static>) -> Option<String> {
        if let Ok(Reply::Address(address)) = self.control(which) { Some(address.to_string()) } else { None }
    }

    pub(crate) fn describe(&self, f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
        let opened_at = format_args!("{}", self.site);
        f.debug_struct(name).field("opened_at", &opened_at).field("is_open", &self.is_open()).finish_non_exhaustive()
    }

    /// Closes the socket, whose operations have been cancelled.
    pub(crate) fn close(&self, core: &Core) {
        if let Some(entry) = self.entry.take() {
            core.scheduler().close(self.io);
            let resource = core.resources.borrow_mut().remove(entry);
            drop(resource);
        }
    }

    /// Leaves the socket for the scheduler to close when it is dropped.
    pub(crate) fn abandon(&self) {
        self.entry.set(None);
    }
}

/// Keeps a resource from closing by itself.
pub(crate) struct Handle<R: Resource>(Rc<R>);

impl<R: Resource> Handle<R> {
    /// Hands a new socket to the loop.
    pub(crate) fn register(core: &Core, io: IoId, site: Site, make: impl FnOnce(Registration) -> R) -> Self {
        let resource = Rc::new(make(Registration { owner: core.id, io, site, entry: None.into(), handles: 0.into() }));
        let entry = core.resources.borrow_mut().insert(resource.clone());
        resource.registration().entry.set(Some(entry));
        core.record_birth(Born::Resource(entry.slot()), String::new);
        Self::new(resource)
    }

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
        core.tick_with(self.registration().site, move |core| f(&this, core));
    }

    /// Reports a write that the kernel took at once. That is a tick, but a chain of writes to a fast peer would never
    /// leave the drain, so past the budget it is an immediate.
    pub(crate) fn report_write(&self, core: &Core, report: fn(&Self, &Core)) {
        if core.flushes_in_drain.get() < core.config.task_budget {
            return self.in_tick(core, move |this, core| {
                core.flushes_in_drain.update(|count| count.saturating_add(1));
                report(this, core);
            });
        }
        let this = self.clone();
        core.set_immediate(Core::callback_with(self.registration().site, move |core| report(&this, core)));
    }
}

impl<R: Resource> Clone for Handle<R> {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl<R: Resource> Deref for Handle<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.0
    }
}

impl<R: Resource> Drop for Handle<R> {
    fn drop(&mut self) {
        let registration = self.0.registration();
        registration.handles.update(|handles| handles - 1);
        if !registration.has_handles()
            && let Some(core) = registration.core()
        {
            self.0.clone().on_release(&core);
        }
    }
}
