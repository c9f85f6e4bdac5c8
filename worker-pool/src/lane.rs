//! One queue and its threads.

use crate::queue::{Consumer, Producer, queue};
use crate::{Lane, Outbox, Work};
use std::{fmt, io, thread};

pub(crate) struct Threads<W> {
    lane: Lane,
    limit: usize,
    started: usize,
    producer: Producer<W>,
    /// Work that the owner has not heard the end of. Only the owner counts it, so the threads share no counter.
    pub(crate) unfinished: usize,
}

impl<W: Work> Threads<W> {
    pub(crate) fn new(lane: Lane, limit: usize) -> Self {
        Self { lane, limit: limit.max(1), started: 0, producer: queue(), unfinished: 0 }
    }

    /// Gives the number of the work in this lane.
    pub(crate) fn submit(&mut self, work: W, outbox: &Outbox<W::Output>) -> io::Result<u64> {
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

    fn start_thread(&self, queue: Consumer<W>, outbox: Outbox<W::Output>) -> io::Result<()> {
        let lane = self.lane;
        let serve = move || queue.for_each(|work| outbox.send(Some(lane), work.run()));
        thread::Builder::new().name(lane.thread_name().into()).spawn(serve).map(drop)
    }
}

impl<W> fmt::Debug for Threads<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} threads", self.started, self.limit)
    }
}
