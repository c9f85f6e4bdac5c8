//! The loop's side of having a [`Guest`].

use super::Core;
use super::tasks::State;
use crate::guest::{Guest, GuestFactory};
use crate::instant::Instant;
use crate::observer::Activity;
use crate::phase::Phase;
use phaseloop_scheduler::{Checkpoint, PhaseScheduler, Site, Wait};
use std::cell::Cell;
use std::io;

pub(crate) struct Hosting {
    guest: Box<dyn Guest>,
    site: Site,
    /// The first timer, as it was when the guest was told how long to wait.
    first_timer: Cell<Option<Instant>>,
    is_asleep: Cell<bool>,
}

impl Hosting {
    pub(super) fn new(factory: &GuestFactory, scheduler: &mut dyn PhaseScheduler) -> io::Result<Box<Self>> {
        let guest = factory.1(scheduler)?;
        if let Some(simulation) = scheduler.simulation() {
            simulation.checkpoint(Checkpoint::Guest(guest.name()))?;
        }
        Ok(Box::new(Self { guest, site: factory.0, first_timer: None.into(), is_asleep: false.into() }))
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
        hosting.first_timer.set(self.timers.borrow().earliest());
        // A simulator has to do the waiting itself, once the guest has run out of work.
        self.guard(hosting.site, || hosting.guest.run(if self.is_simulated { Wait::Forever } else { wait }));
        if self.is_simulated && !self.queues.needs_drain() { self.longest_wait().min(wait) } else { Wait::No }
    }

    /// Says whether the guest may sleep. Its tasks may have given the loop work.
    pub fn let_guest_sleep(&self) -> bool {
        let Some(hosting) = self.hosting.as_ref().filter(|_| !self.is_simulated) else { return false };
        let has_work = self.queues.needs_drain() || self.queues.has_ready_work() || self.resources.has_leftovers();
        let may_sleep = !has_work
            && !self.mailbox.needs_attention()
            && self.is_held()
            && self.timers.borrow().earliest() == hosting.first_timer.get()
            && self.scheduler().prepare_wait().unwrap_or(false);
        if let (Some(observation), true) = (&self.observation, may_sleep) {
            hosting.is_asleep.set(true);
            observation.end(None, true);
            observation.observer.rest();
        }
        may_sleep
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
