//! One queue and its threads.

use crate::queue::{Consumer, Producer, queue};
use crate::{Lane, Outbox, Work};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io, thread};

/// Work for whoever takes it first: a thread, or the holder of its ticket.
pub(crate) struct Queued<W>(Mutex<Option<W>>);

impl<W> Queued<W> {
    pub(crate) fn new(work: W) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(work))))
    }

    pub(crate) fn take(&self) -> Option<W> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub(crate) struct Threads<W> {
    lane: Lane,
    limit: usize,
    started: usize,
    producer: Producer<Arc<Queued<W>>>,
    /// Work that the owner has not heard the end of. Only the owner counts it, so the threads share no counter.
    pub(crate) unfinished: usize,
}

impl<W: Work> Threads<W> {
    pub(crate) fn new(lane: Lane, limit: usize) -> Self {
        Self { lane, limit: limit.max(1), started: 0, producer: queue(), unfinished: 0 }
    }

    pub(crate) fn submit(&mut self, work: W, outbox: &Outbox<W::Output>) -> io::Result<Arc<Queued<W>>> {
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
        let queued = Queued::new(work);
        self.unfinished += 1;
        self.producer.push(queued.clone(), self.started.saturating_sub(self.unfinished));
        Ok(queued)
    }

    fn start_thread(&self, queue: Consumer<Arc<Queued<W>>>, outbox: Outbox<W::Output>) -> io::Result<()> {
        let lane = self.lane;
        let serve =
            move || queue.filter_map(|queued| queued.take()).for_each(|work| outbox.send(Some(lane), work.run()));
        thread::Builder::new().name(lane.thread_name().into()).spawn(serve).map(drop)
    }
}

impl<W> fmt::Debug for Threads<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} threads", self.started, self.limit)
    }
}
