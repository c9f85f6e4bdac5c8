//! crossbeam's channel, as one queue under one lock. Its length is read without the lock, since taking the lock
//! would order memory and so hide a missing fence.

pub use crossbeam_channel::TrySendError;

use crossbeam_channel::{RecvError, SendError, TryRecvError};
use loom::sync::atomic::{AtomicUsize, Ordering};
use loom::sync::{Condvar, Mutex};
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Sender<T>(Arc<Shared<T>>);
pub struct Receiver<T>(Arc<Shared<T>>);

struct Shared<T> {
    /// The messages, and whether the sender is still there.
    state: Mutex<(VecDeque<T>, bool)>,
    changes: Condvar,
    len: AtomicUsize,
    capacity: usize,
}

pub fn unbounded<T>() -> (Sender<T>, Receiver<T>) {
    bounded(usize::MAX)
}

pub fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let state = Mutex::new((VecDeque::new(), true));
    let shared = Arc::new(Shared { state, changes: Condvar::new(), len: AtomicUsize::new(0), capacity });
    (Sender(shared.clone()), Receiver(shared))
}

impl<T> Shared<T> {
    fn len(&self) -> usize {
        self.len.load(Ordering::Acquire)
    }

    fn pop(&self, messages: &mut VecDeque<T>) -> Option<T> {
        let message = messages.pop_front()?;
        self.len.store(messages.len(), Ordering::Release);
        Some(message)
    }
}

#[expect(clippy::len_without_is_empty, reason = "no protocol asks")]
impl<T> Sender<T> {
    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        let (messages, _) = &mut *self.0.state.lock().unwrap();
        if messages.len() == self.0.capacity {
            return Err(TrySendError::Full(message));
        }
        messages.push_back(message);
        self.0.len.store(messages.len(), Ordering::Release);
        self.0.changes.notify_one();
        Ok(())
    }

    /// For an unbounded channel.
    pub fn send(&self, message: T) -> Result<(), SendError<T>> {
        self.try_send(message).map_err(|error| SendError(error.into_inner()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() == self.0.capacity
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.0.state.lock().unwrap().1 = false;
        self.0.changes.notify_all();
    }
}

impl<T> Receiver<T> {
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.0.pop(&mut self.0.state.lock().unwrap().0).ok_or(TryRecvError::Empty)
    }

    pub fn try_iter(&self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| self.try_recv().ok())
    }

    pub fn recv(&self) -> Result<T, RecvError> {
        let mut state = self.0.state.lock().unwrap();
        while state.0.is_empty() && state.1 {
            state = self.0.changes.wait(state).unwrap();
        }
        self.0.pop(&mut state.0).ok_or(RecvError)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
