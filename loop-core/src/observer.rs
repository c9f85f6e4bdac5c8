//! What the loop tells an observer.

use crate::instant::Instant;
use crate::mailbox::{Inspector, Mark};
use crate::phase::Phase;
use phaseloop_scheduler::{Clock, Probe, Site};
use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

/// Follows one loop. It is called on the loop's thread, and must not change what the loop does.
pub trait Observer: Any {
    /// What it wants besides callbacks.
    fn extras(&self) -> Extras;

    /// Its own clock.
    fn now(&self) -> Instant;

    /// A run begins, or a wait has ended.
    fn wake(&self, phase: Phase, turn: u64);

    /// A run ends, or a wait begins.
    fn rest(&self);

    /// A poll phase begins.
    fn poll(&self, turn: u64);

    /// User code starts. Calls do not nest.
    fn begin(&self, running: &Running);

    /// From now on, what is running was scheduled here.
    fn relabel(&self, site: Site);

    /// The user code has ended. `was_busy` is `false` if it turned out to have nothing to do.
    fn end(&self, was_busy: bool);

    /// A call that blocks starts or, with `None`, ends. Calls do not nest.
    fn block(&self, call: Option<(&dyn fmt::Display, Site)>);

    /// Notes the present, for something that is being scheduled.
    fn mark(&self) -> Option<Mark>;

    /// What is running was scheduled at that mark, which may be another loop's.
    fn arrive(&self, mark: &Mark);

    /// Something to time a call that goes to the pool.
    fn probe(&self, site: Site, call: &dyn fmt::Display) -> Option<Box<dyn Probe>>;
}

/// What costs something for each thing that is scheduled, and so is done only on request.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    /// When each timer, request and handle was made.
    pub births: bool,
    /// [`Observer::mark`].
    pub marks: bool,
}

/// Makes the observer of a loop, and of each of its workers.
#[derive(Clone)]
pub struct ObserverFactory(pub Arc<MakeObserver>);

type MakeObserver = dyn Fn(Inspector, Option<Clock>) -> io::Result<Rc<dyn Observer>> + Send + Sync;

impl fmt::Debug for ObserverFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObserverFactory").finish_non_exhaustive()
    }
}

/// One piece of user code.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    /// What it is.
    pub activity: Activity,
    /// Where it was scheduled.
    pub site: Site,
    /// Its phase.
    pub phase: Phase,
    /// Its turn.
    pub turn: u64,
    /// The number of the drain that it is a part of, or that follows it.
    pub drain: u64,
}

/// A kind of user code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// A callback of a phase.
    Callback,
    /// A [`next_tick`](crate::next_tick).
    Tick,
    /// A [`queue_microtask`](crate::queue_microtask).
    Microtask,
    /// One poll of a task.
    Task,
    /// A job of the [`Engine`](crate::embed::Engine).
    EngineJob,
    /// A destructor or a waker that the loop calls.
    Cleanup,
}

impl Activity {
    /// What a reader would call it in that phase.
    pub fn name_in(self, phase: Phase) -> &'static str {
        match (self, phase) {
            (Self::Callback, Phase::Main) => "main script",
            (Self::Callback, Phase::Timers) => "timer",
            (Self::Callback, Phase::Check) => "immediate",
            (Self::Callback, _) => "callback",
            (Self::Tick, _) => "tick",
            (Self::Microtask, _) => "microtask",
            (Self::Task, _) => "task",
            (Self::EngineJob, _) => "promise job",
            (Self::Cleanup, _) => "destructor",
        }
    }
}
