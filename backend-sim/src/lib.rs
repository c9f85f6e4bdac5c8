//! A phaseloop backend with a virtual clock and scripted completions, so that a test of order never sleeps.
//!
//! The clock stands still while callbacks run, and jumps to the next timer or completion when the loop waits. Jobs run
//! on the loop's thread, at the moment they complete. File calls and lookups get the answers of the script.
//! Sockets, pipes, signals, children and workers are not simulated: they fail with `Unsupported`.

#![forbid(unsafe_code)]

mod scheduler;
mod script;

pub use script::Completion;

use phaseloop_core::scheduler::PhaseScheduler;
use phaseloop_core::time::Instant;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A virtual world, and the test's handle to it. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Simulator(Rc<World>);

#[derive(Debug, Default)]
struct World {
    elapsed: Arc<Mutex<Duration>>,
    script: RefCell<VecDeque<Completion>>,
}

impl Simulator {
    /// A world at time zero, with an empty script.
    pub fn new() -> Self {
        Self::default()
    }

    /// A scheduler in this world, for `Builder::scheduler`.
    pub fn scheduler(&self) -> Box<dyn PhaseScheduler> {
        Box::new(scheduler::Simulated::new(self.clone()))
    }

    /// Moves the clock on, as a callback that was busy for `duration` would.
    pub fn advance(&self, duration: Duration) {
        *self.0.elapsed.lock().unwrap() = self.elapsed().saturating_add(duration);
    }

    /// The virtual time since the world began.
    pub fn elapsed(&self) -> Duration {
        *self.0.elapsed.lock().unwrap()
    }

    /// Adds to the script. Each job, file call or lookup that starts takes the oldest completion that is left.
    ///
    /// With none left, a job completes in the next poll phase and the others are `Unsupported`.
    pub fn script(&self, completion: Completion) {
        self.0.script.borrow_mut().push_back(completion);
    }

    fn now(&self) -> Instant {
        Instant::ORIGIN + self.elapsed()
    }

    fn next_completion(&self) -> Option<Completion> {
        self.0.script.borrow_mut().pop_front()
    }
}
