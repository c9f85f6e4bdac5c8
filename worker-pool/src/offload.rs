//! The half of a real backend that is the same on every system: its pool, its workers, and sleeping until they wake it.

use crate::lane::{Blocking, Errand, Lane, Outbox, Threads};
use crate::names::SystemNames;
use crate::notifier::Notifier;
use crate::spin::Spin;
use crossbeam_channel::Receiver;
use phaseloop_scheduler::internal::KeyMap;
use phaseloop_scheduler::{Event, Job, Label, Lookup, OpId, PhaseScheduler, Probe, Wait, WorkerStart};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;
use std::{io, thread};

/// The most threads for each kind of work. Each is 4 by default, and 0 counts as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolSizes {
    /// For file calls.
    pub files: usize,
    /// For lookups of host names.
    pub lookups: usize,
    /// For the user's closures.
    pub jobs: usize,
}

impl Default for PoolSizes {
    fn default() -> Self {
        Self { files: 4, lookups: 4, jobs: 4 }
    }
}

type MakeBackend = dyn Fn() -> io::Result<Box<dyn PhaseScheduler>> + Send + Sync;

/// Runs one loop's work on other threads.
///
/// Dropping it waits for nothing. Work that is queued never runs, and work that is running finishes unheard.
#[expect(missing_debug_implementations, reason = "it holds closures")]
pub struct Offload {
    lanes: [Threads; 3],
    /// The lane and the number of each call that can be taken back.
    tickets: KeyMap<(Lane, u64)>,
    outbox: Outbox,
    finished: Receiver<(Option<Lane>, Event)>,
    /// Errands whose event has not been gathered, those of workers included.
    unheard: usize,
    notifier: Arc<Notifier>,
    /// Whether another thread has had news since the last wait. More often follows, as in a conversation.
    was_notified: bool,
    spin: Spin,
    make_backend: Arc<MakeBackend>,
}

impl Offload {
    /// `doorbell` must make the backend's wait return, from any thread. `make_backend` makes a worker's backend.
    pub fn new(
        sizes: PoolSizes,
        doorbell: Waker,
        make_backend: impl Fn() -> io::Result<Box<dyn PhaseScheduler>> + Send + Sync + 'static,
    ) -> Self {
        let ((events, finished), notifier) = (crossbeam_channel::unbounded(), Notifier::new(doorbell));
        let lanes = [(Lane::Files, sizes.files), (Lane::Lookups, sizes.lookups), (Lane::Jobs, sizes.jobs)];
        Self {
            lanes: lanes.map(|(lane, limit)| Threads::new(lane, limit)),
            tickets: KeyMap::default(),
            outbox: Outbox { events, notifier: notifier.clone().into() },
            finished,
            unheard: 0,
            notifier,
            was_notified: false,
            spin: Spin::default(),
            make_backend: Arc::new(make_backend),
        }
    }

    /// The waker for other threads.
    pub fn notifier(&self) -> Waker {
        self.outbox.notifier.clone()
    }

    /// Queues work behind the rest of its lane. Fails only if the lane has no thread and none can be started.
    #[inline]
    pub fn submit(
        &mut self,
        lane: Lane,
        work: Blocking,
        event: Event,
        mut probe: Option<Box<dyn Probe>>,
    ) -> io::Result<()> {
        probe.iter_mut().for_each(|probe| probe.queued());
        let number = self.lanes[lane as usize].submit(Errand { work, event, probe }, &self.outbox)?;
        self.unheard += 1;
        if let Event::Finished(id) = event {
            self.tickets.insert(id.0, (lane, number));
        }
        Ok(())
    }

    /// Asks the system's resolver, on a thread for lookups.
    pub fn start_lookup(&mut self, id: OpId, lookup: Lookup, label: Label) -> io::Result<()> {
        let work = Blocking::Other(Box::new(|| lookup.run(&SystemNames)));
        self.submit(Lane::Lookups, work, Event::Finished(id), label.probe)
    }

    /// See [`PhaseScheduler::cancel`].
    pub fn cancel(&mut self, id: OpId) -> bool {
        let is_withdrawn =
            self.tickets.remove(id.0).is_some_and(|(lane, number)| self.lanes[lane as usize].withdraw(number));
        self.unheard -= usize::from(is_withdrawn);
        is_withdrawn
    }

    /// The timeout for the backend's wait, which [`after_wait`](Self::after_wait) must follow. `None` is no limit.
    #[inline]
    pub fn before_wait(&mut self, wait: Wait, backend_has_events: bool) -> Option<Duration> {
        let may_sleep = wait != Wait::No && !backend_has_events && !self.has_news_soon() && self.fall_asleep();
        if may_sleep { wait.timeout() } else { Some(Duration::ZERO) }
    }

    #[inline]
    fn has_news_soon(&mut self) -> bool {
        let is_expected = std::mem::take(&mut self.was_notified) || self.lanes.iter().any(|lane| lane.unfinished > 0);
        is_expected && self.spin.until(|| self.notifier.has_news())
    }

    #[inline]
    fn fall_asleep(&mut self) -> bool {
        self.was_notified = !self.notifier.fall_asleep();
        !self.was_notified
    }

    /// Whether another loop may sleep in this one's place. If so, a wake rings the doorbell from now on.
    pub fn before_foreign_wait(&mut self, backend_has_events: bool) -> bool {
        let may_sleep = !backend_has_events && self.fall_asleep();
        if !may_sleep {
            // No poll follows that would gather the news, so it has to stay news.
            self.notifier.wake_by_ref();
        }
        may_sleep
    }

    /// Gives `report` the events of what has finished by now.
    #[inline]
    pub fn after_wait(&mut self, mut report: impl FnMut(Event)) {
        self.was_notified |= self.notifier.wake_up();
        if self.unheard == 0 || self.finished.is_empty() {
            return;
        }
        for (lane, event) in self.finished.try_iter().take(self.finished.len()) {
            self.unheard -= 1;
            lane.into_iter().for_each(|lane| self.lanes[lane as usize].unfinished -= 1);
            if let Event::Finished(id) = event {
                self.tickets.remove(id.0);
            }
            report(event);
        }
    }
}

impl phaseloop_scheduler::Threads for Offload {
    #[inline]
    fn start_job(&mut self, id: OpId, job: Job, label: Label) -> io::Result<()> {
        self.submit(Lane::Jobs, Blocking::Job(job), Event::Finished(id), label.probe)
    }

    fn start_worker(
        &mut self,
        id: OpId,
        WorkerStart { name, stack_size, run }: WorkerStart,
        _: Label,
    ) -> io::Result<()> {
        let thread = stack_size.into_iter().fold(thread::Builder::new().name(name), thread::Builder::stack_size);
        let (make_backend, outbox) = (self.make_backend.clone(), self.outbox.clone());
        let work = Blocking::Other(Box::new(move || run(make_backend())));
        thread.spawn(move || outbox.run(None, Errand { work, event: Event::Finished(id), probe: None }))?;
        self.unheard += 1;
        Ok(())
    }
}

impl Drop for Offload {
    fn drop(&mut self) {
        self.notifier.disconnect();
    }
}
