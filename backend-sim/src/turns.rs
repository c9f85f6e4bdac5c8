//! Which thread of a world is running, and what the others wait for.

use phaseloop_scheduler::internal::Key;
use std::collections::BTreeMap;

/// The thread that made the world is number 0.
#[derive(Default)]
pub(crate) struct Threads {
    pub(crate) running: u32,
    pub(crate) started: u32,
    pub(crate) waiting: BTreeMap<u32, Waiting>,
}

#[derive(Clone, Copy)]
pub(crate) enum Waiting {
    Until(u64),
    /// For news of a loop, or at most until then.
    News(Key, Option<u64>),
    /// For the workers of a loop to end.
    Workers(Key),
}

impl Threads {
    pub(crate) fn is_alone(&self) -> bool {
        self.waiting.is_empty()
    }
}
