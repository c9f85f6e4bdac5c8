//! Operations in flight, and who gets their events.

use crate::diagnostics::{Born, Site, Subject};
use crate::resource::Resource;
use crate::run::state::Core;
use crate::scheduler::{Event, Label, Op, OpId, Reply};
use crate::table::Table;
use phaseloop_inline_fn::InlineFn;
use std::io;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Operations {
    table: Table<InFlight>,
    referenced: usize,
}

pub(crate) struct InFlight {
    recipient: Recipient,
    site: Site,
    subject: Subject,
    referenced: bool,
}

pub(crate) enum Recipient {
    /// For an operation that has one event.
    Once(InlineFn<io::Result<Reply>>),
    /// For one that has many.
    Resource(Rc<dyn Resource>),
}

impl Recipient {
    pub(crate) fn once(f: impl FnOnce(io::Result<Reply>) + 'static) -> Self {
        Self::Once(InlineFn::new(f))
    }
}

impl Operations {
    pub(crate) fn holds_loop(&self) -> bool {
        self.referenced > 0
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = (u32, Subject, Site)> {
        self.table.slots().filter(|(_, op)| op.referenced).map(|(slot, op)| (slot, op.subject, op.site))
    }

    pub(crate) fn take_all(&mut self) -> Vec<InFlight> {
        self.referenced = 0;
        self.table.take_all()
    }

    fn route(&mut self, event: &Event) -> Option<(Recipient, Site)> {
        let operation = self.table.get(event.id.0)?;
        if let (Recipient::Resource(resource), false) = (&operation.recipient, event.is_last) {
            return Some((Recipient::Resource(resource.clone()), operation.site));
        }
        let operation = self.table.remove(event.id.0)?;
        self.referenced -= usize::from(operation.referenced);
        Some((operation.recipient, operation.site))
    }
}

impl Core {
    /// Starts an operation that holds the loop. One that cannot start fails from a pending callback.
    pub(crate) fn submit(&self, site: Site, op: Op, recipient: Recipient) -> OpId {
        let id = {
            let mut operations = self.operations.borrow_mut();
            operations.referenced += 1;
            OpId(operations.table.insert(InFlight { recipient, site, subject: Subject::of(&op), referenced: true }))
        };
        self.record_birth(Born::Operation(id.0.slot()), || format!("the {op}"));
        let probe = self.watched.as_ref().and_then(|watched| watched.observer.probe(site, &op));
        let submitted = self.scheduler().submit(id, op, Label { site, probe });
        if let Err(error) = submitted {
            self.pending.push(Self::callback_with(site, move |core| core.dispatch(Event::last(id, Err(error)))));
        }
        id
    }

    pub(crate) fn set_op_ref(&self, id: OpId, referenced: bool) {
        let operations = &mut *self.operations.borrow_mut();
        if let Some(operation) = operations.table.get_mut(id.0) {
            let was_referenced = std::mem::replace(&mut operation.referenced, referenced);
            operations.referenced = operations.referenced + usize::from(referenced) - usize::from(was_referenced);
        }
    }

    /// Cancels an operation whose outcome no longer matters.
    pub(crate) fn discard_op(&self, id: OpId) {
        self.set_op_ref(id, false);
        self.scheduler().cancel(id);
    }

    #[inline]
    pub(crate) fn next_event(&self) -> Option<Event> {
        self.scheduler().next_event()
    }

    pub(crate) fn dispatch(&self, event: Event) {
        let Some((recipient, site)) = self.operations.borrow_mut().route(&event) else { return };
        self.guard(site, || match recipient {
            Recipient::Once(f) => f.call(event.result),
            Recipient::Resource(resource) => resource.on_event(self, event),
        });
    }
}
