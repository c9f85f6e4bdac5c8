//! The threads that run phaseloop's blocking work.
//!
//! A pool has one queue for each kind of work, so that slow work of one kind cannot starve another. Threads start when
//! work would otherwise wait, sleep soon after there is none, and end with the pool.
//!
//! All but [`PoolSizes`] is for phaseloop's own crates, and may change in any release.

#![forbid(unsafe_code)]

mod lane;
mod queue;
mod spin;

use crossbeam_channel::{Receiver, Sender};
use lane::Threads;
use spin::Spin;
use std::task::Waker;
use std::{fmt, io, thread};

/// Something to do on another thread.
#[doc(hidden)]
pub trait Work: Send + 'static {
    /// What goes back to the pool's owner.
    type Output: Send;

    /// Does it. This must not panic: a pool does not replace its threads.
    fn run(self) -> Self::Output;
}

/// A kind of work that has threads of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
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

/// Runs work on other threads, and holds the outputs for its owner.
///
/// Dropping it waits for nothing. Work that is queued never runs, and work that is running finishes unheard.
#[doc(hidden)]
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
    pub fn submit(&mut self, lane: Lane, work: W) -> io::Result<Ticket> {
        self.lanes[lane as usize].submit(work, &self.outbox).map(|number| Ticket { lane, number })
    }

    /// Runs work on a thread of its own, which ends with it.
    pub fn run_alone(&self, thread: thread::Builder, work: W) -> io::Result<()> {
        let outbox = self.outbox.clone();
        thread.spawn(move || outbox.send(None, work.run())).map(drop)
    }

    /// Returns `false` if a thread has started the work. Otherwise it has no output, and is dropped when its turn comes.
    pub fn withdraw(&mut self, Ticket { lane, number }: Ticket) -> bool {
        self.lanes[lane as usize].withdraw(number)
    }

    /// For an owner who is about to sleep: waits up to 50 µs for an output, if one is likely to come that soon.
    pub fn finishes_soon(&mut self) -> bool {
        self.lanes.iter().any(|lane| lane.unfinished > 0) && self.spin.until(|| !self.finished.is_empty())
    }

    /// The outputs that are there now, in the order in which they were made.
    pub fn finished(&mut self) -> impl Iterator<Item = W::Output> {
        let count = if self.finished.is_empty() { 0 } else { self.finished.len() };
        self.finished.try_iter().take(count).map(|(lane, output)| {
            lane.into_iter().for_each(|lane| self.lanes[lane as usize].unfinished -= 1);
            output
        })
    }
}

impl<W: Work> fmt::Debug for Pool<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("lanes", &self.lanes).finish_non_exhaustive()
    }
}

/// The right to [withdraw](Pool::withdraw) submitted work.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Ticket {
    lane: Lane,
    number: u64,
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
