//! Handles that the backend reports as ready, and their round in a poll phase.

use super::Core;
use super::census::Born;
use crate::holders::HolderKind;
use crate::observer::Activity;
use crate::queue::Queue;
use phaseloop_scheduler::internal::KeyMap;
use phaseloop_scheduler::{Event, IoId, Readiness, Site};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Something that gets the events of one [`IoId`].
pub trait Resource: 'static {
    /// Takes a visit as far as one callback or one woken task. A drain follows, and then this is called again, with no
    /// `news`, until it says that the visit is over.
    fn visit(self: Rc<Self>, core: &Core, news: Readiness) -> Visit;

    /// For the list of what holds the loop.
    fn describe(&self) -> (HolderKind, String);

    /// The loop is being dropped: drop all callbacks, and call none.
    fn abandon(&self);
}

/// How a step of a visit has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// User code has run, or is queued.
    Delivered,
    /// There was nothing more to do.
    Over,
}

#[derive(Default)]
pub(super) struct Resources {
    entries: RefCell<KeyMap<Entry>>,
    holding: Cell<usize>,
    /// Those that have input left, of which no new event will tell. The current round has the first `leftover_batch`.
    leftovers: Queue<IoId>,
    leftover_batch: Cell<usize>,
    visited: Cell<Option<IoId>>,
}

struct Entry {
    resource: Rc<dyn Resource>,
    site: Site,
    holds_loop: bool,
    is_left_over: bool,
}

impl Core {
    /// Gives `resource` the events of `io`, in place of any other. At first it does not hold the loop.
    pub fn add_resource(&self, io: IoId, site: Site, resource: Rc<dyn Resource>) {
        self.remove_resource(io);
        let entry = Entry { resource, site, holds_loop: false, is_left_over: false };
        self.resources.entries.borrow_mut().insert(io.0, entry);
        self.record_birth(Born::Resource(io.slot()), String::new);
    }

    /// Undoes [`add_resource`](Self::add_resource).
    pub fn remove_resource(&self, io: IoId) {
        self.set_resource_ref(io, false);
        let entry = self.resources.entries.borrow_mut().remove(io.0);
        drop(entry);
    }

    /// Sets whether a resource holds the loop.
    pub fn set_resource_ref(&self, io: IoId, holds_loop: bool) {
        if let Some(entry) = self.resources.entries.borrow_mut().get_mut(io.0) {
            let held = std::mem::replace(&mut entry.holds_loop, holds_loop);
            self.resources.holding.update(|holding| holding + usize::from(holds_loop) - usize::from(held));
        }
    }

    /// Visits a resource in the next poll phase, which then does not sleep.
    pub fn visit_next_turn(&self, io: IoId) {
        if let Some(entry) = self.resources.entries.borrow_mut().get_mut(io.0)
            && !std::mem::replace(&mut entry.is_left_over, true)
        {
            self.resources.leftovers.push(io);
        }
    }

    /// Takes the poll phase's I/O as far as the next drain. Returns `false` if none is left.
    #[inline]
    pub(crate) fn deliver_io(&self) -> bool {
        loop {
            let event = match self.resources.visited.take().or_else(|| self.resources.next_leftover()) {
                Some(io) => Some(Event::Ready(io, Readiness::default())),
                None => self.scheduler().next_event(),
            };
            match event {
                None => return false,
                Some(Event::Finished(id)) if self.finish_operation(id, Ok(())) => return true,
                Some(Event::Ready(io, news)) if self.visit(io, news) == Visit::Delivered => return true,
                Some(_) => {}
            }
        }
    }

    #[inline]
    fn visit(&self, io: IoId, news: Readiness) -> Visit {
        let found = self.resources.entries.borrow_mut().get_mut(io.0).map(|it| (it.resource.clone(), it.site));
        let Some((resource, site)) = found else { return Visit::Over };
        // After a panic it may have more to do.
        let (mut visit, mut observed) = (Visit::Delivered, self.observe(Activity::Callback, site));
        self.catch(site, || visit = resource.visit(self, news));
        observed.was_busy = visit == Visit::Delivered;
        self.resources.visited.set(observed.was_busy.then_some(io));
        visit
    }
}

impl Resources {
    #[inline]
    pub(super) fn holds_loop(&self) -> bool {
        self.holding.get() > 0
    }

    #[inline]
    pub(super) fn has_leftovers(&self) -> bool {
        !self.leftovers.is_empty()
    }

    #[inline]
    pub(super) fn begin_round(&self) {
        self.leftover_batch.set(self.leftovers.len());
    }

    #[inline]
    fn next_leftover(&self) -> Option<IoId> {
        self.leftover_batch.set(self.leftover_batch.get().checked_sub(1)?);
        let io = self.leftovers.pop()?;
        self.entries.borrow_mut().get_mut(io.0).into_iter().for_each(|entry| entry.is_left_over = false);
        Some(io)
    }

    pub(super) fn holders(&self) -> Vec<(u32, Site, Rc<dyn Resource>)> {
        let entries = self.entries.borrow();
        let holding = entries.iter().filter(|(_, entry)| entry.holds_loop);
        holding.map(|(key, entry)| (key.slot(), entry.site, entry.resource.clone())).collect()
    }

    pub(super) fn abandon(&self) -> Vec<Rc<dyn Resource>> {
        let entries = self.entries.borrow_mut().take_all();
        self.holding.set(0);
        entries.into_iter().map(|entry| entry.resource).inspect(|resource| resource.abandon()).collect()
    }
}
