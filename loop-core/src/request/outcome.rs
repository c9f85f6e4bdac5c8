//! One result, for many requests.

use crate::error::{duplicate, loop_is_gone};
use crate::queues::Queue;
use crate::request::{Request, Settler};
use crate::run::current::LoopId;
use std::cell::OnceCell;
use std::io;

/// A result that any number of requests can ask for, before or after it is known.
pub(crate) struct Outcome<T: 'static> {
    known: OnceCell<io::Result<T>>,
    waiting: Queue<Settler<T>>,
}

impl<T> Default for Outcome<T> {
    fn default() -> Self {
        Self { known: OnceCell::new(), waiting: Queue::default() }
    }
}

impl<T: Copy> Outcome<T> {
    pub(crate) fn get(&self) -> Option<io::Result<T>> {
        self.known.get().map(|known| known.as_ref().copied().map_err(duplicate))
    }

    pub(crate) fn request(&self, owner: LoopId) -> Request<T> {
        let (request, settler) = Request::pending(owner);
        match self.get() {
            Some(result) => settler.settle(result),
            None => self.waiting.push(settler),
        }
        request
    }

    /// The requests are listeners of one event, so there is no drain between them. Only the first result counts.
    pub(crate) fn settle(&self, result: io::Result<T>) {
        _ = self.known.set(result);
        while let Some((settler, result)) = self.waiting.pop().zip(self.get()) {
            settler.settle(result);
        }
    }

    /// Fails the requests as the loop is dropped, and drops their callbacks.
    pub(crate) fn abandon(&self) {
        _ = self.known.set(Err(loop_is_gone()));
        drop(self.waiting.take_all());
    }
}
