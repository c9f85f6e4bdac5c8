//! One queue and its threads.

use crate::queue::{Consumer, Producer, queue};
use crossbeam_channel::Sender;
use phaseloop_scheduler::{Event, FileCall, FileSystem, Job, Probe};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Waker;
use std::{io, thread};

/// A kind of work that has threads of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// File calls.
    Files,
    /// Lookups of host names.
    Lookups,
    /// The user's closures.
    Jobs,
}

impl Lane {
    fn thread_name(self) -> &'static str {
        match self {
            Self::Files => "phaseloop-file",
            Self::Lookups => "phaseloop-dns",
            Self::Jobs => "phaseloop-job",
        }
    }
}

/// Work that may block. The common kinds have no box, since freeing memory on another thread is slow.
#[expect(missing_debug_implementations, missing_docs, reason = "they are closures")]
pub enum Blocking {
    Job(Job),
    File(FileCall, &'static dyn FileSystem),
    Other(Box<dyn FnOnce() + Send>),
}

/// Work, and the event that is to follow it.
pub(crate) struct Errand {
    pub(crate) work: Blocking,
    pub(crate) event: Event,
    pub(crate) probe: Option<Box<dyn Probe>>,
}

/// The way back to the loop.
#[derive(Clone)]
pub(crate) struct Outbox {
    pub(crate) events: Sender<(Option<Lane>, Event)>,
    pub(crate) notifier: Waker,
}

impl Outbox {
    pub(crate) fn run(&self, lane: Option<Lane>, Errand { work, event, mut probe }: Errand) {
        probe.iter_mut().for_each(|probe| probe.started());
        // Without its event, the loop would wait forever.
        _ = catch_unwind(AssertUnwindSafe(|| match work {
            Blocking::Job(job) => job.run(&()),
            Blocking::File(call, files) => call.run(files),
            Blocking::Other(work) => work(),
        }));
        drop(probe);
        if self.events.send((lane, event)).is_ok() {
            self.notifier.wake_by_ref();
        }
    }
}

pub(crate) struct Threads {
    lane: Lane,
    limit: usize,
    started: usize,
    producer: Producer<Errand>,
    /// Work that the owner has not heard the end of. Only the owner counts it, so the threads share no counter.
    pub(crate) unfinished: usize,
}

impl Threads {
    pub(crate) fn new(lane: Lane, limit: usize) -> Self {
        Self { lane, limit: limit.max(1), started: 0, producer: queue(), unfinished: 0 }
    }

    /// Gives the number of the work in this lane.
    pub(crate) fn submit(&mut self, work: Errand, outbox: &Outbox) -> io::Result<u64> {
        if self.started < self.limit && self.unfinished >= self.started {
            match self.start_thread(self.producer.consumer(), outbox.clone()) {
                Ok(()) => self.started += 1,
                Err(error) if self.started == 0 => {
                    let name = self.lane.thread_name();
                    return Err(io::Error::new(error.kind(), format!("cannot start a {name} thread: {error}")));
                }
                // The threads that there are will get to it.
                Err(_) => {}
            }
        }
        self.unfinished += 1;
        Ok(self.producer.push(work, self.started.saturating_sub(self.unfinished)))
    }

    pub(crate) fn withdraw(&mut self, number: u64) -> bool {
        let is_withdrawn = self.producer.withdraw(number);
        self.unfinished -= usize::from(is_withdrawn);
        is_withdrawn
    }

    fn start_thread(&self, queue: Consumer<Errand>, outbox: Outbox) -> io::Result<()> {
        let lane = self.lane;
        let serve = move || queue.for_each(|work| outbox.run(Some(lane), work));
        thread::Builder::new().name(lane.thread_name().into()).spawn(serve).map(drop)
    }
}
