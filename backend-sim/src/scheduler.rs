//! One loop's way into the world.

use crate::call::{Finished, Work};
use crate::clock::{Cost, nanos};
use crate::fs::Printed;
use crate::schedule::{Kind, Subject};
use crate::turns::Waiting;
use crate::waits::Watch;
use crate::world::{Loop, Notified, World};
use crate::{NAME, Simulator, ThreadCounts, lock};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{
    Checkpoint, Clock, Event, Files, IoId, OpId, PhaseScheduler, Processes, Readiness, Simulation, Site, Sockets,
    Streams, Threads, Wait,
};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::collections::VecDeque;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, MutexGuard};
use std::task::Waker;
use std::time::Duration;

/// A thread that has taken this many steps in one turn lets the others run.
const TIME_SLICE: u64 = 10_000;

pub(crate) struct Simulated {
    pub(crate) simulator: Simulator,
    pub(crate) key: Key,
    pub(crate) printed: Printed,
    notified: Arc<Notified>,
    /// Only in a run that is to be explained.
    tasks: Option<FxHashMap<u64, (Subject, Arc<Watch>)>>,
    /// If this is a worker's loop.
    worker: Option<Subject>,
    pub(crate) counts: ThreadCounts,
    ready: VecDeque<(Key, Readiness)>,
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
        let (printed, ready, finished, readings, blocking_calls, steps, turns) = Default::default();
        let simulator = self.clone();
        Box::new(Simulated {
            simulator,
            key,
            notified,
            tasks: self.world().chooser.watches_tasks.then(FxHashMap::default),
            worker,
            counts,
            printed,
            ready,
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
        while let Some(job) = world.loops[self.key.slot()].due.pop_front() {
            drop(world);
            job.run();
            world = self.simulator.world();
        }
        world
    }

    fn before_callback<'a>(
        &'a self,
        mut world: MutexGuard<'a, World>,
        name: &'static str,
        site: Site,
        verb: &'static str,
    ) -> MutexGuard<'a, World> {
        let subject = world.chooser.subject(name, Some(site), name);
        let mut world = self.run_jobs(self.pause(world, Kind::Pause, &subject));
        world.chooser.note(&subject, verb);
        world
    }

    pub(crate) fn world(&self) -> MutexGuard<'_, World> {
        self.simulator.world()
    }

    /// Does the work of a `_sync` call.
    pub(crate) fn block_on_work(&self, work: Work) -> io::Result<()> {
        let mut world = self.world();
        let scripted = world.script.pop_front().map(|completion| {
            self.simulator.advance(completion.delay);
            completion.result
        });
        self.spend(&Cost::BLOCKING_CALL, &self.blocking_calls);
        let rest = world.perform(work, scripted);
        drop(world);
        rest.into_iter().for_each(|code| code.run());
        self.show_output()
    }

    fn show_output(&self) -> io::Result<()> {
        let printed = std::mem::take(&mut *lock(&self.printed));
        printed.into_iter().try_for_each(|(number, data)| self.simulator.print(number, &data).map(drop))
    }
}

impl PhaseScheduler for Simulated {
    fn name(&self) -> &'static str {
        NAME
    }

    fn now(&self) -> Duration {
        self.spend(&Cost::READING, &self.readings);
        self.simulator.elapsed()
    }

    fn notifier(&self) -> Waker {
        self.notified.clone().into()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.spend(&Cost::TURN, &self.turns);
        [&self.readings, &self.blocking_calls, &self.steps].into_iter().for_each(|count| count.set(0));
        let (clock, has_leftovers) = (&self.simulator.0.clock, !(self.ready.is_empty() && self.finished.is_empty()));
        let limit = if has_leftovers { Wait::No } else { wait }.timeout().map(|limit| clock.after(nanos(limit)));
        let (began, mut world) =
            (clock.now(), self.simulator.wait(self.simulator.world(), Waiting::News(self.key, limit)));
        if clock.now() > began {
            self.turns.set(0);
            let subject = world.chooser.subject("wake-up", None, "wake-up");
            world = self.pause(world, Kind::Oversleep, &subject);
        }
        world.step()?;
        if wait != Wait::No {
            world = self.stall(world);
        }
        let subject = world.chooser.subject("poll", None, "poll phase");
        let mut world = self.run_jobs(self.pause(world, Kind::Pause, &subject));
        self.notified.0.store(false, SeqCst);
        let (ready, finished) = (world.gather(self.key), std::mem::take(&mut world.loops[self.key.slot()].finished));
        drop(world);
        self.ready.extend(ready);
        self.finished.extend(finished);
        self.show_output()
    }

    fn next_event(&mut self) -> Option<Event> {
        if let Some((key, readiness)) = self.ready.pop_front() {
            return Some(Event::Ready(IoId(key), readiness));
        }
        let Finished { id, subject, probe } = self.finished.pop_front()?;
        self.world().chooser.deliver(&subject, "was reported");
        probe.into_iter().for_each(|mut probe| probe.started());
        Some(Event::Finished(id))
    }

    fn close(&mut self, io: IoId) {
        self.world().close(io.0);
    }

    fn cancel(&mut self, id: OpId) -> bool {
        let withdrawn = self.world().withdraw_call(self.key, id);
        withdrawn.is_some()
    }

    fn streams(&mut self) -> io::Result<&mut dyn Streams> {
        Ok(self)
    }

    fn sockets(&mut self) -> io::Result<&mut dyn Sockets> {
        Ok(self)
    }

    fn files(&mut self) -> io::Result<&mut dyn Files> {
        Ok(self)
    }

    fn processes(&mut self) -> io::Result<&mut dyn Processes> {
        Ok(self)
    }

    fn threads(&mut self) -> io::Result<&mut dyn Threads> {
        Ok(self)
    }

    #[cfg(unix)]
    fn descriptors(&mut self) -> io::Result<&mut dyn phaseloop_scheduler::Descriptors> {
        Err(self.world().refuse("real descriptors"))
    }

    fn simulation(&mut self) -> Option<&mut dyn Simulation> {
        Some(self)
    }
}

impl Simulation for Simulated {
    fn watch_task(&mut self, number: u64, site: Site, waker: &Waker) -> Option<Waker> {
        let tasks = self.tasks.as_mut()?;
        let chooser = &mut self.simulator.world_as_it_is().chooser;
        let (task, watch) =
            tasks.entry(number).or_insert_with(|| (chooser.subject("task", Some(site), "task"), Arc::default()));
        chooser.note_resumption(task, watch.take_lines(), self.simulator.elapsed());
        Some(watch.waker(waker))
    }

    fn clock(&self) -> Clock {
        let clock = self.simulator.0.clock.clone();
        Arc::new(move || Duration::from_nanos(clock.now()))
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
            Checkpoint::Callback(name, site) => world = self.before_callback(world, name, site, "ran"),
            Checkpoint::Message(site) => world = self.before_callback(world, "port", site, "received"),
            Checkpoint::Guest(name) => world.guest = Some(name),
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
        _ = self.show_output();
    }
}
