//! A queue that wakes a thread only if those that are awake are too few.
//!
//! A channel wakes a sleeping receiver for each message, even while another is looking for one. So the items go through
//! a channel on which no one sleeps, and the wake-ups through a second.
//!
//! The producer pushes and then counts the sleepers. A consumer counts itself and then looks at the queue. With a fence
//! in the middle of each, one of them sees the other. Withdrawing an item and taking it meet in the same way.

use crate::spin::Spin;
use atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use channel::{Receiver, Sender, unbounded};
#[cfg(test)]
use phaseloop_loom::{Mutex, atomic, channel};
use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};
#[cfg(not(test))]
use {
    crossbeam_channel as channel,
    std::sync::{Mutex, atomic},
};

/// Dropping it drops what is queued, and ends the consumers.
pub(crate) struct Producer<T> {
    items: Sender<(u64, T)>,
    pushed: u64,
    wake_ups: Sender<()>,
    shared: Arc<Shared<T>>,
}

pub(crate) struct Consumer<T> {
    shared: Arc<Shared<T>>,
    spin: Spin,
}

struct Shared<T> {
    items: Receiver<(u64, T)>,
    wake_ups: Receiver<()>,
    /// Consumers that sleep or are about to, and to whom no wake-up has been promised.
    sleepers: AtomicUsize,
    /// The numbers of items that are to be skipped, and a flag that spares the consumers the lock.
    withdrawn: Mutex<BTreeSet<u64>>,
    may_have_withdrawn: AtomicBool,
}

pub(crate) fn queue<T>() -> Producer<T> {
    let (items, wake_ups) = (unbounded(), unbounded());
    let (sleepers, withdrawn, may_have_withdrawn) = Default::default();
    let shared = Arc::new(Shared { items: items.1, wake_ups: wake_ups.1, sleepers, withdrawn, may_have_withdrawn });
    Producer { items: items.0, pushed: 0, wake_ups: wake_ups.0, shared }
}

impl<T> Shared<T> {
    /// Strikes one sleeper off, unless no more than `spare` are left.
    fn claim_sleeper(&self, spare: usize) -> bool {
        let one_less = |sleepers: usize| (sleepers > spare).then(|| sleepers - 1);
        self.sleepers.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_less).is_ok()
    }

    fn change_withdrawn(&self, change: impl FnOnce(&mut BTreeSet<u64>) -> bool) -> bool {
        let mut withdrawn = self.withdrawn.lock().unwrap_or_else(PoisonError::into_inner);
        let has_changed = change(&mut withdrawn);
        self.may_have_withdrawn.store(!withdrawn.is_empty(), Ordering::Relaxed);
        has_changed
    }

    /// For an item that has just been taken.
    fn is_withdrawn(&self, number: u64) -> bool {
        fence(Ordering::SeqCst);
        self.may_have_withdrawn.load(Ordering::Relaxed) && self.change_withdrawn(|withdrawn| withdrawn.remove(&number))
    }
}

impl<T> Producer<T> {
    pub(crate) fn consumer(&self) -> Consumer<T> {
        Consumer { shared: self.shared.clone(), spin: Spin::default() }
    }

    /// Gives the item's number. `spare` consumers may sleep on, because the others are enough for all unfinished items.
    pub(crate) fn push(&mut self, item: T, spare: usize) -> u64 {
        self.pushed += 1;
        self.items.send((self.pushed, item)).expect("the producer holds a receiver");
        fence(Ordering::SeqCst);
        if self.shared.claim_sleeper(spare) {
            self.wake_ups.send(()).expect("the producer holds a receiver");
        }
        self.pushed
    }

    /// Makes the consumers skip an item, unless one has taken it.
    pub(crate) fn withdraw(&self, number: u64) -> bool {
        self.shared.change_withdrawn(|withdrawn| {
            self.shared.may_have_withdrawn.store(true, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            let taken = self.pushed - self.items.len() as u64;
            number > taken && withdrawn.insert(number)
        })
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
        let Shared { items, wake_ups, sleepers, .. } = &*self.shared;
        loop {
            if let Some((_, item)) = items.try_iter().find(|&(number, _)| !self.shared.is_withdrawn(number)) {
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

#[cfg(test)]
mod tests {
    use super::{Consumer, Producer, Spin, queue, unbounded};
    use phaseloop_loom::{model, spawn};

    fn consumer<T>(producer: &Producer<T>) -> Consumer<T> {
        Consumer { spin: Spin::never(), ..producer.consumer() }
    }

    #[test]
    fn two_items_that_block_get_a_consumer_each() {
        model(|| {
            let mut producer = queue();
            let threads = [(); 2].map(|()| consumer(&producer)).map(|mut consumer| spawn(move || consumer.next()));
            producer.push(1, 1);
            producer.push(2, 0);
            assert_eq!(threads.map(|thread| thread.join().unwrap().unwrap()).iter().sum::<u8>(), 3);
        });
    }

    #[test]
    fn an_item_is_either_withdrawn_or_taken() {
        model(|| {
            let (mut producer, (taken, reports)) = (queue(), unbounded());
            let consumer = consumer(&producer);
            let thread = spawn(move || consumer.for_each(|item| taken.send(item).unwrap()));
            let first = producer.push("first", 0);
            let is_withdrawn = producer.withdraw(first);
            producer.push("second", 0);
            assert_eq!(reports.recv(), Ok(if is_withdrawn { "second" } else { "first" }));
            drop(producer);
            thread.join().unwrap();
        });
    }
}
