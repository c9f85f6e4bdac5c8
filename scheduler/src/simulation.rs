//! What the loop tells a simulator.

use crate::site::Site;
use std::io;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// The part of a backend whose time is virtual.
pub trait Simulation {
    /// The time, for diagnostics.
    fn clock(&self) -> Clock;

    /// The loop has come to a checkpoint. An error ends the run.
    fn checkpoint(&mut self, checkpoint: Checkpoint<'_>) -> io::Result<()>;

    /// A task is about to be polled. It has this number, and was spawned at this site. A simulator that wants to see where it
    /// waits gives a waker to use in place of the task's own.
    fn watch_task(&mut self, _number: u64, _site: Site, _waker: &Waker) -> Option<Waker> {
        None
    }
}

/// A virtual clock that any thread can read without moving it.
pub type Clock = Arc<dyn Fn() -> Duration + Send + Sync>;

/// A point at which a real machine may let time pass, or another thread run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Checkpoint<'a> {
    /// User code has returned, or an engine has looked up from it.
    Step,
    /// A pass over the timers is about to read the clock.
    Timers,
    /// A callback of this kind, such as `"timer"`, is about to run.
    Callback(&'static str, Site),
    /// A port's callback is about to get a message.
    Message(Site),
    /// The loop is starting, and shares its thread with the runtime of this name, whose waits cannot be simulated.
    Guest(&'static str),
    /// A message has been posted to a port.
    Posted,
    /// The simulator has ended the run with an error. This says what the program was doing.
    Failed(&'a str),
}
