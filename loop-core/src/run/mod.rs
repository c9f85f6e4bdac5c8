//! A run of a loop. [`turn`] has the order of the phases, [`drain`] what follows each callback, and [`throw`] what
//! changes when a script's callback has thrown.

mod drain;
pub(crate) mod event_loop;
pub(crate) mod exit;
mod progress;
mod throw;
mod turn;

use crate::state::Core;
use crate::task::MainTask;
use progress::Progress;
use std::io;

/// One run of a loop.
struct Driver<'a> {
    core: &'a Core,
    progress: &'a Progress,
    /// The future of `block_on`. It borrows from the caller, so the loop cannot own it.
    main: Option<MainTask<'a>>,
}

/// Why a run ends while the loop is still alive. Whatever has not run stays queued for the next run.
enum Halt {
    Stopped,
    MainFinished,
    Failed(io::Error),
}

type Step<T = ()> = Result<T, Halt>;

impl Driver<'_> {
    #[inline]
    fn heed_stop(&self) -> Step {
        if self.core.is_stopping() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
