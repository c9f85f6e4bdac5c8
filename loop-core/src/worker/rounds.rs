//! The round of the ports in a poll phase: each once, oldest first.

use crate::run::state::Core;
use crate::threads::sync::atomic::AtomicBool;
use crate::threads::sync::{Mutex, lock};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// A visit delivers this many messages, or the backlog that it found if that is longer, as in Node.
const MESSAGES_PER_VISIT: usize = 1000;

static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

pub(super) fn next_port_number() -> u64 {
    NEXT_NUMBER.fetch_add(1, SeqCst)
}

/// A port of any type, as the loop that it delivers to sees it.
pub(crate) trait Visited: Any {
    /// How many messages are waiting.
    fn begin_visit(&self, core: &Core) -> usize;

    /// Returns `false` if there was no message, or no callback for it.
    fn deliver_one(&self, core: &Core) -> bool;

    fn end_visit(&self, core: &Core);

    /// Drops all callbacks, and calls none.
    fn abandon(&self);
}

/// The ports that want a visit. Other threads add to it.
#[derive(Default)]
pub(crate) struct Rung {
    numbers: Mutex<BTreeSet<u64>>,
    /// Spares an idle turn the lock.
    has_any: AtomicBool,
}

impl Rung {
    pub(crate) fn add(&self, number: u64) {
        let mut numbers = lock(&self.numbers);
        numbers.insert(number);
        self.has_any.store(true, SeqCst);
    }

    fn take_first(&self, within: Range<u64>) -> Option<u64> {
        let mut numbers = lock(&self.numbers);
        let number = *numbers.range(within).next()?;
        numbers.remove(&number);
        self.has_any.store(!numbers.is_empty(), SeqCst);
        Some(number)
    }
}

#[derive(Default)]
pub(crate) struct Ports {
    /// Sorted, so that they are dropped in the same order in every run.
    pub(super) by_number: RefCell<BTreeMap<u64, Rc<dyn Visited>>>,
    /// The range of numbers that this round has yet to visit. Ports that are made meanwhile are outside it.
    unvisited: Cell<(u64, u64)>,
    /// The port that is being visited, and how many more messages it may deliver.
    visit: Cell<Option<(Rc<dyn Visited>, usize)>>,
}

impl Ports {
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
            None => (core.mailbox.ports.has_any.load(SeqCst) && self.begin_visit(core)).then_some(false),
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
        let port = self.by_number.borrow().get(&number).cloned();
        self.visit.set(port.map(|port| (port.clone(), port.begin_visit(core).max(MESSAGES_PER_VISIT))));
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
