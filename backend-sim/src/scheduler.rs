//! One loop's way into the world.

use crate::clock::{Cost, nanos};
use crate::pool::{Finished, Outcome, Work};
use crate::readiness::{Visit, Wants};
use crate::schedule::{Kind, Subject};
use crate::threads::Waiting;
use crate::world::{Body, Loop, Notified, World};
use crate::{NAME, Simulator, ThreadCounts};
use phaseloop_core::Phase;
use phaseloop_core::diagnostics::Activity;
use phaseloop_core::internal::Key;
use phaseloop_core::scheduler::{
    Checkpoint, Clock, Control, Event, IoId, Label, Op, OpId, PhaseScheduler, Reply, Wait,
};
use phaseloop_core::time::Instant;
use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, MutexGuard};
use std::task::Waker;
use std::time::Duration;

/// A thread that has taken this many steps in one turn lets the others run.
const TIME_SLICE: u64 = 10_000;

pub(crate) struct Simulated {
    simulator: Simulator,
    key: Key,
    notified: Arc<Notified>,
    /// If this is a worker's loop.
    worker: Option<Subject>,
    counts: ThreadCounts,
    visits: VecDeque<Visit>,
    finished: VecDeque<Finished>,
    /// These three count from the last poll, and `turns` from the last wait.
    readings: Cell<u64>,
    blocking_calls: Cell<u64>,
    steps: Cell<u64>,
    turns: Cell<u64>,
}

impl Simulator {
    pub(crate) fn scheduler_for(&self, worker: Option<Subject>, counts: ThreadCounts) -> Box<dyn PhaseScheduler> {
        let (notified, lanes) = (Arc::<Notified>::default(), counts.map(|threads| vec![0; threads.clamp(1, 1024)]));
        let key = self.world().loops.insert(Loop { notified: notified.clone(), lanes, ..Loop::default() });
        let (visits, finished, readings, blocking_calls, steps, turns) = Default::default();
        let simulator = self.clone();
        Box::new(Simulated {
            simulator,
            key,
            notified,
            worker,
            counts,
            visits,
            finished,
            readings,
            blocking_calls,
            steps,
            turns,
        })
    }
}

impl Simulated {
    fn spend(&self, cost: &Cost, repeats: &Cell<u64>) {
        let is_spinning = repeats.replace(repeats.get() + 1) >= cost.patience;
        let usual = if self.simulator.0.seed.is_some() { cost.usual } else { 0 };
        self.simulator.0.clock.advance(if is_spinning { cost.spinning } else { usual });
    }

    /// Lets time pass, and other threads run meanwhile.
    fn pause<'a>(&'a self, mut world: MutexGuard<'a, World>, kind: Kind, subject: &Subject) -> MutexGuard<'a, World> {
        match world.chooser.time(kind, subject) {
            0 => world,
            time => self.simulator.wait(world, Waiting::Until(self.simulator.0.clock.after(time))),
        }
    }

    fn stall<'a>(&'a self, world: MutexGuard<'a, World>) -> MutexGuard<'a, World> {
        match &self.worker {
            Some(worker) => self.pause(world, Kind::Stall, worker),
            None => world,
        }
    }

    fn run_jobs<'a>(&'a self, mut world: MutexGuard<'a, World>) -> MutexGuard<'a, World> {
        while let Some(job) = world.loops[self.key.slot()].due_jobs.pop_front() {
            drop(world);
            job.run();
            world = self.simulator.world();
        }
        world
    }

    fn conclude(&self, outcome: Outcome) -> io::Result<Reply> {
        match outcome {
            Outcome::Known(result) => result,
            Outcome::Print(number, data) => {
                self.simulator.print(number, &data).map(|count| Reply::Sent { data, count })
            }
            Outcome::Resolve(lookup) => {
                let found = lookup.resolver.map(|resolver| resolver.resolve(&lookup.host, lookup.port));
                Ok(Reply::Addresses(found.transpose()?.unwrap_or_default()))
            }
        }
    }
}

impl PhaseScheduler for Simulated {
    fn name(&self) -> &'static str {
        NAME
    }

    fn now(&self) -> Instant {
        self.spend(&Cost::READING, &self.readings);
        Instant::ORIGIN + self.simulator.elapsed()
    }

    fn virtual_clock(&self) -> Option<Clock> {
        let clock = self.simulator.0.clock.clone();
        Some(Arc::new(move || Instant::ORIGIN + Duration::from_nanos(clock.now())))
    }

    fn notifier(&self) -> Waker {
        self.notified.clone().into()
    }

    fn control(&mut self, request: Control<'_>) -> io::Result<Reply> {
        let mut world = self.simulator.world();
        let can_be_scripted = matches!(request, Control::File(_) | Control::Lookup(..));
        let work = match (can_be_scripted.then(|| world.script.pop_front()).flatten(), request) {
            (Some(scripted), _) => {
                self.simulator.advance(scripted.delay);
                Work::Scripted(scripted.result)
            }
            (_, Control::File(op)) => world.prepare(op)?,
            (_, request) => {
                let result = world.control(self.key, request);
                return world.noting_refusal(result);
            }
        };
        self.spend(&Cost::BLOCKING_CALL, &self.blocking_calls);
        let outcome = world.perform(self.key, work);
        drop(world);
        self.conclude(outcome)
    }

    fn submit(&mut self, id: OpId, op: Op, mut label: Label) -> io::Result<()> {
        if let Op::Worker(worker) = op {
            return self.simulator.start_worker(self.key, id, worker, label.site, self.counts);
        }
        label.probe.iter_mut().for_each(|probe| probe.queued());
        let (world, site) = (&mut *self.simulator.world(), label.site);
        let (socket, wants, per_turn) = match op {
            Op::Accept { io, per_turn, .. } => {
                if world.listener(io.0)?.site.replace(site).is_none() {
                    world.listener(io.0)?.subject = world.chooser.subject("listener", Some(site), "listener");
                }
                (io.0, Wants::Connections, per_turn)
            }
            Op::Receive { io, per_turn, .. } => (io.0, Wants::Bytes, per_turn),
            Op::ReceiveFrom { io, per_turn, .. } => (io.0, Wants::Datagrams, per_turn),
            Op::Send { io, data, from, .. } => (io.0, Wants::Room(data, from), 1),
            Op::Connect { to, from, .. } => (world.connect(self.key, to, from, site)?, Wants::Connected, 1),
            op => return world.start_call(self.key, id, op, label),
        };
        world.arm(self.key, id, socket, wants, per_turn)
    }

    fn cancel(&mut self, id: OpId) {
        self.simulator.world().cancel(self.key, id);
    }

    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let mut world = self.simulator.world();
        let Some(&Body::Standard(number)) = world.objects.get(io.0).map(|object| &object.body) else {
            return world.write(io.0, data);
        };
        drop(world);
        data.iter().map(|slice| self.simulator.print(number, slice)).sum()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.spend(&Cost::TURN, &self.turns);
        [&self.readings, &self.blocking_calls, &self.steps].into_iter().for_each(|count| count.set(0));
        let (clock, has_leftovers) = (&self.simulator.0.clock, !(self.visits.is_empty() && self.finished.is_empty()));
        let limit = if has_leftovers { Wait::No } else { wait }.timeout().map(|limit| clock.after(nanos(limit)));
        let (began, mut world) =
            (clock.now(), self.simulator.wait(self.simulator.world(), Waiting::News(self.key, limit)));
        if clock.now() > began {
            self.turns.set(0);
        }
        world.step()?;
        if wait != Wait::No {
            world = self.stall(world);
        }
        let subject = world.chooser.subject("poll", None, "poll phase");
        let mut world = self.run_jobs(self.pause(world, Kind::Pause, &subject));
        self.notified.0.store(false, SeqCst);
        let (visits, finished) = (world.gather(self.key), std::mem::take(&mut world.loops[self.key.slot()].finished));
        drop(world);
        let new = Vec::from_iter(
            visits.into_iter().filter(|new| !has_leftovers || self.visits.iter().all(|old| old.0 != new.0)),
        );
        self.visits.extend(new);
        self.finished.extend(finished);
        Ok(())
    }

    fn next_event(&mut self) -> Option<Event> {
        while let Some(visit) = self.visits.front_mut() {
            if let Some(event) = self.simulator.world().visit(self.key, visit) {
                return Some(event);
            }
            self.visits.pop_front();
        }
        let Finished { id, outcome, subject, probe } = self.finished.pop_front()?;
        self.simulator.world().chooser.deliver(&subject, "was reported");
        probe.into_iter().for_each(|mut probe| probe.started());
        Some(Event::last(id, self.conclude(outcome)))
    }

    fn close(&mut self, io: IoId) {
        self.simulator.world().close(io.0);
    }

    fn checkpoint(&mut self, checkpoint: Checkpoint<'_>) -> io::Result<()> {
        let mut world = self.simulator.world();
        match checkpoint {
            Checkpoint::Step => {
                self.spend(&Cost::STEP, &self.steps);
                if self.steps.get().is_multiple_of(TIME_SLICE) {
                    world = self.run_jobs(self.simulator.wait(world, Waiting::Until(0)));
                }
            }
            Checkpoint::Timers => {
                let subject = world.chooser.subject("pass", None, "timers phase");
                world = self.pause(world, Kind::Pause, &subject);
            }
            Checkpoint::Callback(phase, site) => {
                let name = if phase == Phase::Poll { "port" } else { Activity::Callback.name_in(phase) };
                let subject = world.chooser.subject(name, Some(site), name);
                world = self.run_jobs(self.pause(world, Kind::Pause, &subject));
                world.chooser.note(&subject, if phase == Phase::Poll { "received" } else { "ran" });
            }
            Checkpoint::Posted => world = self.stall(world),
            Checkpoint::Failed(details) => match &mut world.failure {
                Some((_, message)) if self.worker.is_none() && !message.contains('\n') => {
                    *message += &format!("\n{details}")
                }
                _ => {}
            },
            _ => {}
        }
        world.step()
    }
}

impl Drop for Simulated {
    /// The loop has terminated its workers, and they need their turn to end.
    fn drop(&mut self) {
        let this = self.simulator.wait(self.simulator.world(), Waiting::Workers(self.key)).remove_loop(self.key);
        drop(this);
    }
}
