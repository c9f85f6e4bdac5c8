//! What the loop tells a simulator.

use crate::diagnostics::Site;
use crate::run::phase::Phase;

/// A point at which a real machine may let time pass, or another thread run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Checkpoint<'a> {
    /// User code has returned, or an engine has looked up from it.
    Step,
    /// A pass over the timers is about to read the clock.
    Timers,
    /// A timer, an immediate, a pending callback or a port's callback is about to run.
    Callback(Phase, Site),
    /// A message has been posted to a port.
    Posted,
    /// The simulator has ended the run with an error. This says what the program was doing.
    Failed(&'a str),
}
