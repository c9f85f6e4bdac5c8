//! The calls on one open file, which are carried out one at a time.

use super::call::FILE_CALL;
use super::unfinished::Pledge;
use phaseloop_core::internal::{Callback, Core, Steps, current};
use phaseloop_scheduler::{FileCall, OpId, Site};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(super) struct Line {
    /// The first is in flight.
    calls: RefCell<VecDeque<Rc<InLine>>>,
    operation: Cell<Option<OpId>>,
}

pub(super) struct InLine {
    line: Weak<Line>,
    site: Site,
    call: FileCall,
    changes_file: bool,
    is_withdrawn: Cell<bool>,
    pledge: OnceCell<Pledge>,
    /// Says, as the call's turn comes, whether running it on the loop's thread cannot wait.
    is_quick: Box<dyn Fn(&Core) -> bool>,
    then: Cell<Option<Box<Then>>>,
}

type Then = dyn FnOnce(io::Result<()>);

impl Line {
    pub(super) fn is_empty(&self) -> bool {
        self.calls.borrow().is_empty()
    }

    pub(super) fn push(
        self: &Rc<Self>,
        core: &Core,
        (site, call, changes_file): (Site, FileCall, bool),
        is_quick: impl Fn(&Core) -> bool + 'static,
        then: impl FnOnce(io::Result<()>) + 'static,
    ) -> Rc<InLine> {
        let (line, then, is_quick) = (Rc::downgrade(self), Cell::new(Some(Box::new(then) as _)), Box::new(is_quick));
        let new = Rc::new(InLine {
            line,
            site,
            call,
            changes_file,
            is_withdrawn: false.into(),
            pledge: OnceCell::new(),
            is_quick,
            then,
        });
        let mut calls = self.calls.borrow_mut();
        calls.push_back(new.clone());
        if changes_file {
            // The calls before it decide where it writes.
            let pledged = calls.iter().rposition(|call| call.pledge.get().is_some()).map_or(0, |last| last + 1);
            calls.range(pledged..).for_each(|it| _ = it.pledge.set(Pledge::new(core, &it.call)));
        }
        let is_first = calls.len() == 1;
        drop(calls);
        match self.operation.get() {
            _ if is_first => Turn(self.clone()).start(core),
            operation => operation.into_iter().for_each(|id| core.set_operation_ref(id, true)),
        }
        new
    }
}

/// The right to have a call in flight. If the loop drops it, the calls in line go with it.
struct Turn(Rc<Line>);

impl Turn {
    fn start(self, core: &Core) {
        let line = self.0.clone();
        let Some(first) = line.calls.borrow().front().cloned() else { return };
        if (first.is_quick)(core) {
            let file_system = core.scheduler().files().and_then(|files| files.file_system());
            let ran = file_system.map(|file_system| first.call.clone().run(&*file_system));
            core.in_next_poll_phase(Callback::new(first.site, || self.finish(ran)));
        } else {
            let id = core.start_operation(first.site, &FILE_CALL, first.call.clone(), |ran| self.finish(ran));
            line.operation.set(Some(id));
        }
    }

    /// The call stays first in line while its callback runs, so that calls which that makes queue up behind the others.
    fn finish(self, ran: io::Result<()>) {
        let line = &self.0;
        line.operation.set(None);
        let then = line.calls.borrow().front().and_then(|first| first.then.take());
        then.into_iter().zip([ran]).for_each(|(then, ran)| then(ran));
        let finished = line.calls.borrow_mut().pop_front();
        drop(finished);
        self.start(&current("a request"));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        drop(self.0.calls.take());
    }
}

impl Steps for InLine {
    fn withdraw(self: Rc<Self>, core: &Core) {
        let Some(line) = self.line.upgrade().filter(|_| !self.changes_file) else { return };
        let mut calls = line.calls.borrow_mut();
        let withdrawn = match calls.iter().rposition(|call| Rc::ptr_eq(call, &self)) {
            Some(place @ 1..) => calls.remove(place),
            _ => None,
        };
        self.is_withdrawn.set(true);
        if let (Some(id), true) = (line.operation.get(), calls.iter().all(|call| call.is_withdrawn.get())) {
            core.set_operation_ref(id, false);
        }
        drop(calls);
        drop(withdrawn);
    }
}
