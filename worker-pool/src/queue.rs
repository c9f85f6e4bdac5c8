//! A queue that wakes a thread only if those that are awake are too few.
//!
//! A channel wakes a sleeping receiver for each message, even while another is looking for one. So the items go through
//! a channel on which no one sleeps, and the wake-ups through a second.
//!
//! The producer pushes and then counts the sleepers. A consumer counts itself and then looks at the queue. With a fence
//! in the middle of each, one of them sees the other.

use crate::spin::Spin;
use crossbeam_channel::{Receiver, Sender, unbounded};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

/// Dropping it drops what is queued, and ends the consumers.
pub(crate) struct Producer<T> {
    items: Sender<T>,
    wake_ups: Sender<()>,
    shared: Arc<Shared<T>>,
}

pub(crate) struct Consumer<T> {
    shared: Arc<Shared<T>>,
    spin: Spin,
}

struct Shared<T> {
    items: Receiver<T>,
    wake_ups: Receiver<()>,
    /// Consumers that sleep or are about to, and to whom no wake-up has been promised.
    sleepers: AtomicUsize,
}

pub(crate) fn queue<T>() -> Producer<T> {
    let (items, wake_ups) = (unbounded(), unbounded());
    let shared = Arc::new(Shared { items: items.1, wake_ups: wake_ups.1, sleepers: AtomicUsize::new(0) });
    Producer { items: items.0, wake_ups: wake_ups.0, shared }
}

impl<T> Shared<T> {
    /// Strikes one sleeper off, unless no more than `spare` are left.
    fn claim_sleeper(&self, spare: usize) -> bool {
        let one_less = |sleepers: usize| (sleepers > spare).then(|| sleepers - 1);
        self.sleepers.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_less).is_ok()
    }
}

impl<T> Producer<T> {
    pub(crate) fn consumer(&self) -> Consumer<T> {
        Consumer { shared: self.shared.clone(), spin: Spin::default() }
    }

    /// `spare` is how many consumers may sleep on, because the others are enough for all unfinished items.
    pub(crate) fn push(&self, item: T, spare: usize) {
        self.items.send(item).expect("the producer holds a receiver");
        fence(Ordering::SeqCst);
        if self.shared.claim_sleeper(spare) {
            self.wake_ups.send(()).expect("the producer holds a receiver");
        }
    }
}

impl<T> Drop for Producer<T> {
    fn drop(&mut self) {
        self.shared.items.try_iter().for_each(drop);
    }
}

impl<T> Iterator for Consumer<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let Shared { items, wake_ups, sleepers } = &*self.shared;
        loop {
            if let Ok(item) = items.try_recv() {
                return Some(item);
            }
            if self.spin.until(|| !items.is_empty()) {
                continue;
            }
            sleepers.fetch_add(1, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            // If the producer has struck this one off first, its wake-up is on the way.
            if items.is_empty() || !self.shared.claim_sleeper(0) {
                wake_ups.recv().ok()?;
            }
        }
    }
}
