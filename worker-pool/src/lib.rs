//! The threads that run phaseloop's blocking work.
//!
//! A [`Pool`] has one queue for each [`Lane`], so that slow work of one kind cannot starve another. Threads start when
//! work would otherwise wait, sleep while there is none, and end with the pool.

#![forbid(unsafe_code)]

mod lane;

use crossbeam_channel::{Receiver, Sender};
use lane::{Queued, Threads};
use std::sync::Arc;
use std::task::Waker;
use std::{fmt, io, thread};

/// Something to do on another thread.
pub trait Work: Send + 'static {
    /// What goes back to the pool's owner.
    type Output: Send;

    /// Does it. This must not panic: a pool does not replace its threads.
    fn run(self) -> Self::Output;
}

/// A kind of work that has threads of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lane {
    /// File calls.
    Files,
    /// Lookups of host names.
    Lookups,
    /// The user's closures.
    Jobs,
}

/// The most threads that each lane may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolSizes {
    /// For [`Lane::Files`].
    pub files: usize,
    /// For [`Lane::Lookups`].
    pub lookups: usize,
    /// For [`Lane::Jobs`].
    pub jobs: usize,
}

impl Default for PoolSizes {
    fn default() -> Self {
        Self { files: 4, lookups: 4, jobs: 4 }
    }
}

/// Runs work on other threads, and holds the outputs for its owner.
///
/// Dropping it waits for nothing. Work that is queued never runs, and work that is running finishes unheard.
pub struct Pool<W: Work> {
    files: Threads<W>,
    lookups: Threads<W>,
    jobs: Threads<W>,
    outbox: Outbox<W::Output>,
    finished: Receiver<W::Output>,
}

impl<W: Work> Pool<W> {
    /// A pool with no threads yet. It wakes `notifier` after each output.
    pub fn new(sizes: PoolSizes, notifier: Waker) -> Self {
        let (outputs, finished) = crossbeam_channel::unbounded();
        Self {
            files: Threads::new("phaseloop-file", sizes.files),
            lookups: Threads::new("phaseloop-dns", sizes.lookups),
            jobs: Threads::new("phaseloop-job", sizes.jobs),
            outbox: Outbox { outputs, notifier },
            finished,
        }
    }

    /// Queues work behind the rest of its lane. Fails only if the lane has no thread and none can be started.
    pub fn submit(&mut self, lane: Lane, work: W) -> io::Result<Ticket<W>> {
        let threads = match lane {
            Lane::Files => &mut self.files,
            Lane::Lookups => &mut self.lookups,
            Lane::Jobs => &mut self.jobs,
        };
        threads.submit(work, &self.outbox).map(Ticket)
    }

    /// Runs work on a thread of its own, which ends with it.
    pub fn run_alone(&self, thread: thread::Builder, work: W) -> io::Result<Ticket<W>> {
        let (queued, outbox) = (Queued::new(work), self.outbox.clone());
        let ticket = Ticket(queued.clone());
        thread.spawn(move || queued.take().into_iter().for_each(|work| outbox.send(work.run())))?;
        Ok(ticket)
    }

    /// The outputs that are there now, in the order in which they were made.
    pub fn finished(&self) -> impl Iterator<Item = W::Output> {
        let count = if self.finished.is_empty() { 0 } else { self.finished.len() };
        self.finished.try_iter().take(count)
    }
}

impl<W: Work> fmt::Debug for Pool<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool")
            .field("files", &self.files)
            .field("lookups", &self.lookups)
            .field("jobs", &self.jobs)
            .finish_non_exhaustive()
    }
}

/// The right to take submitted work back.
pub struct Ticket<W>(Arc<Queued<W>>);

impl<W> Ticket<W> {
    /// Takes the work back, unless a thread has started it. It then has no output.
    pub fn withdraw(&self) -> Option<W> {
        self.0.take()
    }
}

impl<W> fmt::Debug for Ticket<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").finish_non_exhaustive()
    }
}

struct Outbox<T> {
    outputs: Sender<T>,
    notifier: Waker,
}

impl<T> Outbox<T> {
    fn send(&self, output: T) {
        if self.outputs.send(output).is_ok() {
            self.notifier.wake_by_ref();
        }
    }
}

impl<T> Clone for Outbox<T> {
    fn clone(&self) -> Self {
        Self { outputs: self.outputs.clone(), notifier: self.notifier.clone() }
    }
}
