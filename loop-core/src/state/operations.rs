//! Work that is on another thread, and who hears of its end.

use super::Core;
use super::census::Born;
use crate::error::cancelled;
use crate::holders::{HolderKind, Sort};
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::internal::Table;
use phaseloop_scheduler::{Label, OpId, PhaseScheduler, Site};
use std::fmt::Display;
use std::io;

/// A kind of work, and the method of a backend that starts it.
pub struct WorkKind<W> {
    /// What the list of holders calls it.
    pub sort: Sort,
    /// Hands it to the backend.
    pub start: fn(&mut dyn PhaseScheduler, OpId, W, Label) -> io::Result<()>,
}

#[derive(Default)]
pub(super) struct Operations {
    table: Table<InFlight>,
    referenced: usize,
}

pub(super) struct InFlight {
    then: InlineFn<io::Result<()>>,
    site: Site,
    sort: &'static Sort,
    referenced: bool,
}

impl Operations {
    #[inline]
    pub(super) fn holds_loop(&self) -> bool {
        self.referenced > 0
    }

    pub(super) fn holders(&self) -> impl Iterator<Item = (u32, &'static Sort, Site)> {
        self.table.slots().filter(|(_, op)| op.referenced).map(|(slot, op)| (slot, op.sort, op.site))
    }

    pub(super) fn take_all(&mut self) -> Vec<InFlight> {
        self.referenced = 0;
        self.table.take_all()
    }

    #[inline]
    fn remove(&mut self, id: OpId) -> Option<InFlight> {
        self.table.remove(id.0).inspect(|operation| self.referenced -= usize::from(operation.referenced))
    }
}

impl Core {
    /// Starts work that holds the loop, and calls `then` in the poll phase once it has run. If it cannot start, `then`
    /// gets the error as a pending callback.
    #[inline]
    pub fn start_operation<W: Display>(
        &self,
        site: Site,
        kind: &'static WorkKind<W>,
        work: W,
        then: impl FnOnce(io::Result<()>) + 'static,
    ) -> OpId {
        let id = {
            let operations = &mut *self.operations.borrow_mut();
            operations.referenced += 1;
            let operation = || InFlight { then: InlineFn::new(then), site, sort: &kind.sort, referenced: true };
            OpId(operations.table.insert_with(operation))
        };
        self.record_birth(Born::Operation(id.0.slot()), || format!("the {work}"));
        let observation = self.observation.as_ref().filter(|_| kind.sort.0 == HolderKind::Request);
        let probe = observation.and_then(|observation| observation.observer.probe(site, &work));
        let started = (kind.start)(&mut *self.scheduler(), id, work, Label { site, probe });
        if let Err(error) = started {
            self.in_pending_phase(Self::callback(site, move |core| _ = core.finish_operation(id, Err(error))));
        }
        id
    }

    /// Sets whether an operation holds the loop.
    pub fn set_operation_ref(&self, id: OpId, referenced: bool) {
        let operations = &mut *self.operations.borrow_mut();
        if let Some(operation) = operations.table.get_mut(id.0) {
            let was_referenced = std::mem::replace(&mut operation.referenced, referenced);
            operations.referenced = operations.referenced + usize::from(referenced) - usize::from(was_referenced);
        }
    }

    /// Ends an operation with `Interrupted` in the next poll phase, and says so, if it is still waiting for a thread.
    pub fn cancel_operation(&self, id: OpId) -> bool {
        let found = self.operations.borrow().table.get(id.0).map(|operation| (operation.site, operation.sort));
        let Some((site, Sort(_, what))) = found.filter(|_| self.scheduler().cancel(id)) else { return false };
        let report = move |core: &Self| _ = core.finish_operation(id, Err(cancelled(what.trim_start_matches("a "))));
        self.in_next_poll_phase(Self::callback(site, report));
        true
    }

    /// Forgets an operation that is still waiting for a thread. One that has started no longer holds the loop.
    pub fn withdraw_operation(&self, id: OpId) {
        self.set_operation_ref(id, false);
        if self.scheduler().cancel(id) {
            let operation = self.operations.borrow_mut().remove(id);
            drop(operation);
        }
    }

    /// Returns `false` if there is no such operation.
    #[inline]
    pub(super) fn finish_operation(&self, id: OpId, ending: io::Result<()>) -> bool {
        let Some(InFlight { then, site, .. }) = self.operations.borrow_mut().remove(id) else { return false };
        self.guard(site, || then.call(ending));
        true
    }
}
