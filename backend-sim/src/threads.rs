//! Workers are real threads, but only one thread of a world runs at a time, and the world says which.

use crate::call::Finished;
use crate::schedule::{Kind, Subject};
use crate::turns::{Threads, Waiting};
use crate::world::{Action, World};
use crate::{Simulator, ThreadCounts};
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{OpId, WorkerStart};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{MutexGuard, PoisonError};
use std::{io, thread};

impl World {
    /// Does all that is due.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if self.has_due_action() {
            self.do_due_actions();
        }
    }

    fn do_due_actions(&mut self) {
        while let Some((time, action)) = self.take_due_action() {
            match action {
                Action::CarryOut(owner, id) => self.carry_out(owner, id, time),
                Action::Report(owner, finished) => self.report(owner, finished),
                Action::Packet(packet) => self.receive(packet),
                Action::Datagram(datagram) => self.receive_datagram(datagram),
            }
        }
    }

    pub(crate) fn has_events(&self, owner: Key) -> bool {
        let this = &self.loops[owner.slot()];
        this.notified.0.load(SeqCst)
            || !(this.finished.is_empty() && this.due.is_empty())
            || this.armed.iter().any(|(&key, &wanted)| self.readiness(key, wanted).is_some())
    }

    fn can_run(&self, waiting: Waiting) -> bool {
        match waiting {
            Waiting::Workers(owner) => self.loops[owner.slot()].workers == 0,
            _ if self.failure.is_some() => true,
            Waiting::Until(time) => time <= self.clock.now(),
            Waiting::News(owner, limit) => limit.is_some_and(|time| time <= self.clock.now()) || self.has_events(owner),
        }
    }

    /// Gives the turn to the next thread that can run, and moves the clock on for as long as none can.
    fn pass_turn(&mut self) {
        loop {
            self.settle();
            let Threads { running, waiting, .. } = &self.threads;
            let mut in_line = waiting.range(running + 1..).chain(waiting.range(..=running));
            if let Some((&next, _)) = in_line.find(|(_, waiting)| self.can_run(**waiting)) {
                self.threads.running = next;
                self.threads.waiting.remove(&next);
                return;
            }
            let limits = waiting.values().filter_map(|waiting| match *waiting {
                Waiting::Until(time) | Waiting::News(_, Some(time)) => Some(time),
                _ => None,
            });
            match limits.chain(self.next_action()).min() {
                Some(time) => self.clock.advance_to(time),
                None => self.fail_at_standstill(),
            }
        }
    }
}

impl Simulator {
    /// Lets the other threads run until it is this one's turn, and its wait is over.
    pub(crate) fn wait<'a>(&'a self, mut world: MutexGuard<'a, World>, waiting: Waiting) -> MutexGuard<'a, World> {
        let this = world.threads.running;
        if world.threads.is_alone() && world.can_run(waiting) {
            return world;
        }
        world.threads.waiting.insert(this, waiting);
        world.pass_turn();
        if world.threads.running != this {
            self.0.turn_has_passed.notify_all();
        }
        self.await_turn(world, this)
    }

    fn await_turn<'a>(&'a self, world: MutexGuard<'a, World>, this: u32) -> MutexGuard<'a, World> {
        let woken = self.0.turn_has_passed.wait_while(world, |world| world.threads.running != this);
        woken.unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn start_worker(
        &self,
        owner: Key,
        id: OpId,
        worker: WorkerStart,
        site: Site,
        counts: ThreadCounts,
    ) -> io::Result<()> {
        let mut world = self.world();
        let (simulator, number) = (self.clone(), world.threads.started + 1);
        let subject = world.chooser.cause("worker", Some(site), "worker");
        let starts_at = self.0.clock.after(world.chooser.time(Kind::Stall, &subject));
        let named = thread::Builder::new().name(worker.name.clone());
        worker.stack_size.into_iter().fold(named, thread::Builder::stack_size).spawn(move || {
            simulator.await_turn(simulator.world_as_it_is(), number).chooser.note(&subject, "started");
            simulator.enter(|| (worker.run)(Ok(simulator.scheduler_for(Some(subject.clone()), counts))));
            simulator.end_worker(owner, id, subject);
        })?;
        world.threads.started = number;
        world.threads.waiting.insert(number, Waiting::Until(starts_at));
        world.loops[owner.slot()].workers += 1;
        Ok(())
    }

    fn end_worker(&self, owner: Key, id: OpId, subject: Subject) {
        let mut world = self.world();
        let exits_at = self.0.clock.after(world.chooser.time(Kind::Stall, &subject));
        world.plan(exits_at, Action::Report(owner, Finished { id, subject, probe: None }));
        world.loops[owner.slot()].workers -= 1;
        world.pass_turn();
        self.0.turn_has_passed.notify_all();
    }
}
