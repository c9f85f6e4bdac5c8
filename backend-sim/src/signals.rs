//! Signals, which reach only the loops of their world.

use crate::NAME;
use crate::world::World;
use phaseloop_scheduler::{Signal, unsupported};
use std::io;

impl World {
    pub(crate) fn raise(&mut self, signal: Signal) -> io::Result<()> {
        let catchers = Vec::from_iter(self.network.catchers.iter().copied().filter(|&(_, caught)| caught == signal));
        if catchers.is_empty() {
            return Err(unsupported(NAME, "a signal that no one listens for"));
        }
        catchers.into_iter().try_for_each(|(catcher, _)| self.signals(catcher).map(|queue| queue.push_back(signal)))
    }
}
