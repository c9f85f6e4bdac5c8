//! One queue and its threads.

use crate::{Outbox, Work};
use crossbeam_channel::{Receiver, Sender};
use std::sync::atomic::{AtomicUsize, Ordering};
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
    name: &'static str,
    limit: usize,
    started: usize,
    sender: Sender<Arc<Queued<W>>>,
    receiver: Receiver<Arc<Queued<W>>>,
    /// Work that is queued or running.
    unfinished: Arc<AtomicUsize>,
}

impl<W: Work> Threads<W> {
    pub(crate) fn new(name: &'static str, limit: usize) -> Self {
        let (sender, receiver) = crossbeam_channel::unbounded();
        Self { name, limit, started: 0, sender, receiver, unfinished: Arc::default() }
    }

    pub(crate) fn submit(&mut self, work: W, outbox: &Outbox<W::Output>) -> io::Result<Arc<Queued<W>>> {
        if self.started < self.limit.max(1) && self.unfinished.load(Ordering::Relaxed) >= self.started {
            match self.start_thread(outbox.clone()) {
                Ok(()) => self.started += 1,
                Err(error) if self.started == 0 => {
                    return Err(io::Error::new(error.kind(), format!("cannot start a {} thread: {error}", self.name)));
                }
                // The threads that there are will get to it.
                Err(_) => {}
            }
        }
        let queued = Queued::new(work);
        self.unfinished.fetch_add(1, Ordering::Relaxed);
        self.sender.send(queued.clone()).expect("the lane holds a receiver");
        Ok(queued)
    }

    fn start_thread(&self, outbox: Outbox<W::Output>) -> io::Result<()> {
        let (queue, unfinished) = (self.receiver.clone(), self.unfinished.clone());
        let serve = move || {
            for work in queue.iter().map(|queued| queued.take()) {
                let output = work.map(Work::run);
                // Before the output, so that work submitted in answer to it finds this thread free.
                unfinished.fetch_sub(1, Ordering::Relaxed);
                output.into_iter().for_each(|output| outbox.send(output));
            }
        };
        thread::Builder::new().name(self.name.into()).spawn(serve).map(drop)
    }
}

impl<W> Drop for Threads<W> {
    fn drop(&mut self) {
        self.receiver.try_iter().for_each(drop);
    }
}

impl<W> fmt::Debug for Threads<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} threads", self.started, self.limit)
    }
}
