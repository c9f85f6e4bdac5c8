//! The threads that run phaseloop's blocking work.
//!
//! A [`Pool`] has one queue for each [`Lane`], so that slow work of one kind cannot starve another. Threads start when
//! work would otherwise wait, sleep soon after there is none, and end with the pool.

#![forbid(unsafe_code)]

mod lane;
mod queue;
mod spin;

use crossbeam_channel::{Receiver, Sender};
use lane::{Queued, Threads};
use spin::Spin;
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

impl Lane {
    fn thread_name(self) -> &'static str {
        match self {
            Self::Files => "phaseloop-file",
            Self::Lookups => "phaseloop-dns",
            Self::Jobs => "phaseloop-job",
        }
    }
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
    lanes: [Threads<W>; 3],
    outbox: Outbox<W::Output>,
    finished: Receiver<(Option<Lane>, W::Output)>,
    spin: Spin,
}

impl<W: Work> Pool<W> {
    /// A pool with no threads yet. It wakes `notifier` after each output.
    pub fn new(sizes: PoolSizes, notifier: Waker) -> Self {
        let (outputs, finished) = crossbeam_channel::unbounded();
        let lanes = [(Lane::Files, sizes.files), (Lane::Lookups, sizes.lookups), (Lane::Jobs, sizes.jobs)];
        let lanes = lanes.map(|(lane, limit)| Threads::new(lane, limit));
        Self { lanes, outbox: Outbox { outputs, notifier }, finished, spin: Spin::default() }
    }

    /// Queues work behind the rest of its lane. Fails only if the lane has no thread and none can be started.
    pub fn submit(&mut self, lane: Lane, work: W) -> io::Result<Ticket<W>> {
        self.lanes[lane as usize].submit(work, &self.outbox).map(|queued| Ticket { queued, lane: Some(lane) })
    }

    /// Runs work on a thread of its own, which ends with it.
    pub fn run_alone(&self, thread: thread::Builder, work: W) -> io::Result<Ticket<W>> {
        let (queued, outbox) = (Queued::new(work), self.outbox.clone());
        let ticket = Ticket { queued: queued.clone(), lane: None };
        thread.spawn(move || queued.take().into_iter().for_each(|work| outbox.send(None, work.run())))?;
        Ok(ticket)
    }

    /// Takes work back, unless a thread has started it. It then has no output.
    pub fn withdraw(&mut self, ticket: &Ticket<W>) -> Option<W> {
        ticket.queued.take().inspect(|_| strike_off(&mut self.lanes, ticket.lane))
    }

    /// For an owner who is about to sleep: waits a few microseconds for an output, if one is likely to come that soon.
    pub fn finishes_soon(&mut self) -> bool {
        self.lanes.iter().any(|lane| lane.unfinished > 0) && self.spin.until(|| !self.finished.is_empty())
    }

    /// The outputs that are there now, in the order in which they were made.
    pub fn finished(&mut self) -> impl Iterator<Item = W::Output> {
        let count = if self.finished.is_empty() { 0 } else { self.finished.len() };
        self.finished.try_iter().take(count).map(|(lane, output)| {
            strike_off(&mut self.lanes, lane);
            output
        })
    }
}

fn strike_off<W>(lanes: &mut [Threads<W>], lane: Option<Lane>) {
    lane.into_iter().for_each(|lane| lanes[lane as usize].unfinished -= 1);
}

impl<W: Work> fmt::Debug for Pool<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("lanes", &self.lanes).finish_non_exhaustive()
    }
}

/// The right to [withdraw](Pool::withdraw) submitted work.
pub struct Ticket<W> {
    queued: Arc<Queued<W>>,
    lane: Option<Lane>,
}

impl<W> fmt::Debug for Ticket<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").finish_non_exhaustive()
    }
}

struct Outbox<T> {
    outputs: Sender<(Option<Lane>, T)>,
    notifier: Waker,
}

impl<T> Outbox<T> {
    fn send(&self, lane: Option<Lane>, output: T) {
        if self.outputs.send((lane, output)).is_ok() {
            self.notifier.wake_by_ref();
        }
    }
}

impl<T> Clone for Outbox<T> {
    fn clone(&self) -> Self {
        Self { outputs: self.outputs.clone(), notifier: self.notifier.clone() }
    }
}
