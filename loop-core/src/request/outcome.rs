//! One result, for many requests.

use super::{Request, Settler};
use crate::error::{duplicate, loop_is_gone};
use crate::state::current::LoopId;
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::io;

/// A result that any number of requests can ask for, before or after it is known.
pub struct Outcome<T: 'static> {
    known: OnceCell<io::Result<T>>,
    waiting: RefCell<VecDeque<Settler<T>>>,
}

impl<T> Default for Outcome<T> {
    fn default() -> Self {
        Self { known: OnceCell::new(), waiting: RefCell::default() }
    }
}

impl<T: Copy> Outcome<T> {
    /// The result, if it is known.
    pub fn get(&self) -> Option<io::Result<T>> {
        self.known.get().map(|known| known.as_ref().copied().map_err(duplicate))
    }

    /// A request for the result.
    pub fn request(&self, owner: LoopId) -> Request<T> {
        let (request, settler) = Request::pending(owner);
        match self.get() {
            Some(result) => settler.settle(result),
            None => push_pruning(&mut self.waiting.borrow_mut(), settler, Settler::is_wanted),
        }
        request
    }

    /// The requests are listeners of one event, so there is no drain between them. Only the first result counts.
    pub fn settle(&self, result: io::Result<T>) {
        _ = self.known.set(result);
        self.settle_each(|| self.get().expect("it has just been set"));
    }

    /// Like [`settle`](Self::settle), but the requests that are still wanted get what `result` gives.
    pub(crate) fn settle_with(&self, known: T, result: impl Fn() -> io::Result<T>) {
        _ = self.known.set(Ok(known));
        self.settle_each(result);
    }

    fn settle_each(&self, result: impl Fn() -> io::Result<T>) {
        self.waiting.take().into_iter().filter(Settler::is_wanted).for_each(|settler| settler.settle(result()));
    }

    /// Fails the requests as the loop is dropped, and drops their callbacks.
    pub fn abandon(&self) {
        _ = self.known.set(Err(loop_is_gone()));
        drop(self.waiting.take());
    }
}

/// Adds to a list of requests. Before the list would grow, it drops those that have been given up.
pub fn push_pruning<T>(list: &mut VecDeque<T>, value: T, is_wanted: impl FnMut(&T) -> bool) {
    if list.len() == list.capacity() {
        list.retain(is_wanted);
        list.reserve(list.len());
    }
    list.push_back(value);
}
