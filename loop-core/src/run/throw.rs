//! What Node does after a callback or a tick has thrown an exception that the script handles.
//!
//! The drain is skipped, or cut short, and what is left of it waits for the next callback's. The three parts of a turn
//! that Node runs as one JavaScript call start that call again. `embed::callback_threw` has the table.

use super::{Driver, Halt, Step};

/// Why a run of callbacks ends early.
pub(super) enum Break {
    Threw,
    Halt(Halt),
}

impl From<Halt> for Break {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

/// A run of callbacks that a throw ends.
pub(super) type Attempt = Result<(), Break>;

/// Whether an attempt has ended with a throw.
#[inline]
pub(super) fn threw(attempt: Attempt) -> Step<bool> {
    match attempt {
        Ok(()) => Ok(false),
        Err(Break::Threw) => Ok(true),
        Err(Break::Halt(halt)) => Err(halt),
    }
}

impl Driver<'_> {
    /// Ends the attempt if the code that has just run threw.
    #[inline]
    pub(super) fn heed_throw(&self) -> Attempt {
        self.heed_stop()?;
        if self.core.run.threw.take() { Err(Break::Threw) } else { Ok(()) }
    }

    /// For code whose throw changes nothing: the main script, a microtask or an engine's job.
    #[inline]
    pub(super) fn ignore_throw(&self) {
        self.core.run.threw.set(false);
    }

    /// The drain that follows a callback. It ends the attempt if the callback threw, or if a tick does.
    #[inline]
    pub(super) fn try_drain(&mut self) -> Attempt {
        let drained = self.heed_throw().and_then(|()| self.drain_queues());
        if !matches!(drained, Err(Break::Halt(_))) {
            self.progress.drain_is_overdue.set(drained.is_err());
        }
        drained
    }

    /// The drain that follows a callback, unless that threw.
    #[inline]
    pub(super) fn drain(&mut self) -> Step {
        threw(self.try_drain()).map(drop)
    }

    /// The drain that follows a step of the loop's own. That is no callback, so one that a throw has skipped waits on.
    #[inline]
    pub(super) fn try_drain_unless_overdue(&mut self) -> Attempt {
        if self.progress.drain_is_overdue.get() { Ok(()) } else { self.try_drain() }
    }
}
