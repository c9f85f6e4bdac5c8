//! What a run or a turn ends with.

use phaseloop_scheduler::Site;
use std::process::{ExitCode, Termination};

/// How a run ended. Returned from a program's `main`, its [`code`](Self::code) is the exit status.
#[derive(Clone, Debug)]
pub struct Exit {
    pub(super) was_stopped: bool,
    pub(super) code: i32,
    pub(super) unfinished_tasks: Vec<Site>,
}

impl Exit {
    /// Whether [`stop`](crate::stop) or [`exit`](crate::exit) ended the run. If not, nothing was left to hold the loop.
    pub fn was_stopped(&self) -> bool {
        self.was_stopped
    }

    /// What [`exit`](crate::exit) was given, or 0.
    pub fn code(&self) -> i32 {
        self.code
    }

    /// Where each task that has not finished was spawned.
    ///
    /// A waiting task does not hold the loop. If it waits for another thread, give it a
    /// [`keep_alive`](crate::keep_alive).
    pub fn unfinished_tasks(&self) -> &[Site] {
        &self.unfinished_tasks
    }
}

impl Termination for Exit {
    /// The system keeps the lowest byte, as it does for `process.exit`.
    fn report(self) -> ExitCode {
        ExitCode::from(self.code as u8)
    }
}

/// How a single turn left the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Something holds it.
    Alive,
    /// Nothing holds it.
    Idle,
    /// [`stop`](crate::stop) or [`exit`](crate::exit) cut the turn short. The next one carries on from there.
    Stopped,
}
