//! The loop's side of being simulated. A real backend is never called from here.

use crate::run::state::Core;
use crate::scheduler::Checkpoint;
use std::io;

impl Core {
    /// If the simulator says that the program has to end, the run stops and fails. No table may be borrowed.
    #[inline]
    pub(crate) fn checkpoint(&self, checkpoint: Checkpoint<'_>) {
        if self.is_simulated {
            self.tell_simulator(checkpoint);
        }
    }

    #[cold]
    fn tell_simulator(&self, checkpoint: Checkpoint<'_>) {
        let outcome = self.scheduler().checkpoint(checkpoint);
        if let Err(error) = outcome {
            self.failure.set(self.failure.take().or_else(|| Some(self.explain(error))));
            self.mailbox.request_stop();
        }
    }

    /// Has a simulator add what the program was doing to its error.
    #[cold]
    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        if !self.is_simulated {
            return error;
        }
        let tick = self.ticks.peek(|tick| format!("A tick from {} is next. ", tick.site));
        let details = format!("{}The loop is held by:\n{}", tick.unwrap_or_default(), self.holders());
        self.scheduler().checkpoint(Checkpoint::Failed(&details)).err().unwrap_or(error)
    }
}
