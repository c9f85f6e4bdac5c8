//! The loop's side of being simulated. A real backend is never called from here.

use super::Core;
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{Checkpoint, Site};
use std::io;
use std::task::Waker;

impl Core {
    /// If the simulator says that the program has to end, the run stops and fails. No table may be borrowed.
    #[inline]
    pub(crate) fn checkpoint(&self, checkpoint: Checkpoint<'_>) {
        if self.is_simulated {
            self.pass_checkpoint(checkpoint);
        }
    }

    /// The waker that a simulator wants the next poll of a task to have, if any.
    #[inline]
    pub(crate) fn simulators_waker(&self, task: Key, site: Site, waker: &Waker) -> Option<Waker> {
        self.is_simulated.then(|| self.scheduler().simulation()?.watch_task(task.to_bits(), site, waker))?
    }

    fn tell_simulator(&self, checkpoint: Checkpoint<'_>) -> io::Result<()> {
        self.scheduler().simulation().map_or(Ok(()), |simulation| simulation.checkpoint(checkpoint))
    }

    #[cold]
    fn pass_checkpoint(&self, checkpoint: Checkpoint<'_>) {
        if let Err(error) = self.tell_simulator(checkpoint) {
            self.run.failure.set(self.run.failure.take().or_else(|| Some(self.explain(error))));
            self.mailbox.request_stop();
        }
    }

    /// Has a simulator add what the program was doing to its error.
    #[cold]
    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        if !self.is_simulated {
            return error;
        }
        let tick = self.queues.ticks.peek(|tick| format!("A tick from {} is next. ", tick.site));
        let details = format!("{}The loop is held by:\n{}", tick.unwrap_or_default(), self.holders());
        self.tell_simulator(Checkpoint::Failed(&details)).err().unwrap_or(error)
    }
}
