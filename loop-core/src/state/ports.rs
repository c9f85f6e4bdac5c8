//! The round of the ports in a poll phase: each once, oldest first.

use super::Core;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// A visit delivers this many messages, or the backlog that it found if that is longer, as in Node.
const MESSAGES_PER_VISIT: usize = 1000;

/// Node has no such limit. Without one, a sender that is faster than the callback makes each visit longer than the last.
const MOST_MESSAGES_PER_VISIT: usize = 4096;

static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

pub(crate) fn next_port_number() -> u64 {
    NEXT_NUMBER.fetch_add(1, SeqCst)
}

/// A port of any type, as the loop that it delivers to sees it.
pub(crate) trait ListenedPort: Any {
    /// How many messages are waiting.
    fn begin_visit(&self, core: &Core) -> usize;

    /// Calls the callback or wakes a task. Returns `false` if there was no message, or no one to take it.
    fn deliver_one(&self, core: &Core) -> bool;

    fn end_visit(&self, core: &Core);

    /// Holds the loop if someone listens, and lets go of it if not.
    fn update_hold(&self, core: &Core);

    /// Whether its callback has messages still to come.
    fn has_undelivered(&self) -> bool;

    /// Drops all callbacks, and calls none.
    fn abandon(&self);
}

#[derive(Default)]
pub(crate) struct Ports {
    /// Sorted, so that they are dropped in the same order in every run.
    pub(crate) by_number: RefCell<BTreeMap<u64, Rc<dyn ListenedPort>>>,
    /// The range of numbers that this round has yet to visit. Ports that are made meanwhile are outside it.
    unvisited: Cell<(u64, u64)>,
    /// The port that is being visited, and how many more messages it may deliver.
    visit: Cell<Option<(Rc<dyn ListenedPort>, usize)>>,
}

impl Ports {
    pub(crate) fn get(&self, number: u64) -> Option<Rc<dyn ListenedPort>> {
        self.by_number.borrow().get(&number).cloned()
    }

    #[inline]
    pub(crate) fn begin_round(&self) {
        self.unvisited.set((0, NEXT_NUMBER.load(SeqCst)));
    }

    /// Takes the round as far as the next drain, and says whether it has delivered a message. `None` if it is over.
    #[inline]
    pub(crate) fn step(&self, core: &Core) -> Option<bool> {
        match self.visit.take() {
            Some((port, left)) if left > 0 && port.deliver_one(core) => {
                self.visit.set(Some((port, left - 1)));
                Some(true)
            }
            Some((port, _)) => {
                port.end_visit(core);
                Some(false)
            }
            None => (core.mailbox.ports.has_any() && self.begin_visit(core)).then_some(false),
        }
    }

    /// Leaves the rest of this port's messages to the next poll phase.
    pub(crate) fn cut_visit_short(&self) {
        self.visit.set(self.visit.take().map(|(port, _)| (port, 0)));
    }

    fn begin_visit(&self, core: &Core) -> bool {
        let (first, end) = self.unvisited.get();
        let Some(number) = core.mailbox.ports.take_first(first..end) else { return false };
        self.unvisited.set((number + 1, end));
        let port = self.get(number);
        self.visit.set(
            port.map(|port| (port.clone(), port.begin_visit(core).clamp(MESSAGES_PER_VISIT, MOST_MESSAGES_PER_VISIT))),
        );
        true
    }

    /// Lets go of every port, and says whether there was one.
    pub(crate) fn abandon(&self) -> bool {
        let ports = self.by_number.take();
        self.visit.set(None);
        ports.values().for_each(|port| port.abandon());
        !ports.is_empty()
    }
}
