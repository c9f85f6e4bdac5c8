//! The loop's side of having a [`Guest`].

use super::tasks::State;
use super::{Core, current};
use crate::guest::{Guest, GuestFactory};
use crate::observer::Activity;
use crate::phase::Phase;
use phaseloop_scheduler::{Checkpoint, PhaseScheduler, Site, Wait};
use std::cell::Cell;
use std::io;
use std::time::Duration;

/// In a simulation the guest runs until it is out of work. This real time ends the run of one that never is.
const LONGEST_SIMULATED_RUN: Duration = Duration::from_millis(200);

pub(crate) struct Hosting {
    guest: Box<dyn Guest>,
    site: Site,
    is_asleep: Cell<bool>,
}

impl Hosting {
    pub(super) fn new(factory: &GuestFactory, scheduler: &mut dyn PhaseScheduler) -> io::Result<Box<Self>> {
        let guest = factory.1(scheduler)?;
        if let Some(simulation) = scheduler.simulation() {
            simulation.checkpoint(Checkpoint::Guest(guest.name()))?;
        }
        Ok(Box::new(Self { guest, site: factory.0, is_asleep: false.into() }))
    }
}

impl Core {
    /// Calls `f` inside the guest, if there is one.
    pub(crate) fn with_guest_entered<T>(&self, f: impl FnOnce() -> T) -> T {
        let Some(hosting) = &self.hosting else { return f() };
        let (mut f, mut output) = (Some(f), None);
        hosting.guest.enter(&mut || output = f.take().map(|f| f()));
        output.expect("a guest calls what it is given")
    }

    /// Has the guest do the waiting, and gives what is left of that for the backend.
    pub(crate) fn run_guest(&self, hosting: &Hosting, wait: Wait) -> Wait {
        let may_sleep = wait != Wait::No && !self.is_simulated && self.scheduler().prepare_wait().unwrap_or(false);
        self.run.host_sleeps.set(may_sleep);
        let limit = if may_sleep { wait } else { Wait::No };
        let limit = if self.is_simulated { Wait::For(LONGEST_SIMULATED_RUN) } else { limit };
        current::as_guest(|| self.guard(hosting.site, || hosting.guest.run(limit)));
        self.run.host_sleeps.set(false);
        if self.is_simulated && !self.queues.needs_drain() { self.longest_wait().min(wait) } else { Wait::No }
    }

    /// The guest is about to sleep.
    pub fn note_guest_asleep(&self) {
        if let Some((hosting, observation)) = self.hosting.as_ref().zip(self.observation.as_ref()) {
            hosting.is_asleep.set(true);
            observation.end(None, true);
            observation.observer.rest();
        }
    }

    /// The guest has stopped sleeping.
    pub fn note_guest_awake(&self) {
        if let Some((hosting, observation)) = self.hosting.as_ref().zip(self.observation.as_ref())
            && hosting.is_asleep.take()
        {
            observation.observer.wake(Phase::Poll, self.turn());
            observation.begin(self, Activity::Callback, hosting.site);
        }
    }

    /// The loop cannot see whether a task waits for a socket or a timer of the guest's, so it has to assume so.
    pub(super) fn may_wait_for_guest(&self) -> bool {
        self.hosting.is_some() && self.tasks.table.borrow().values().any(|task| task.state == State::Waiting)
    }

    pub(super) fn shut_guest_down(&self) {
        self.hosting.iter().for_each(|hosting| hosting.guest.shut_down());
    }
}
