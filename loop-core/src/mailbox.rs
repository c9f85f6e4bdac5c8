//! What other threads leave for a loop.

use crate::error::loop_is_gone;
use crate::holders::Holders;
use crate::instant::Instant;
use crate::queue::Queue;
use crate::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Ordering};
use crate::sync::{Mutex, lock};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use phaseloop_scheduler::Site;
use slab::Slab;
use std::any::Any;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

/// An observer's note of the moment at which something was scheduled.
pub type Mark = Arc<dyn Any + Send + Sync>;

pub(crate) enum Message {
    Call(Site, Option<Mark>, Box<dyn FnOnce() + Send>),
    Wake(Arc<TaskWaker>),
}

/// What a task's `Waker` points to.
pub(crate) struct TaskWaker {
    /// Changes only while no one else has the waker.
    pub(crate) task: AtomicU64,
    /// Keeps a thread that wakes without pause from filling the mailbox.
    pub(crate) is_in_mailbox: AtomicBool,
    pub(crate) mailbox: Arc<Mailbox>,
}

const STOP: u8 = 1;
const QUESTION: u8 = 2;
const SIMULATED: u8 = 4;

/// The part of a loop that other threads share.
pub(crate) struct Mailbox {
    letters: Mutex<Letters>,
    /// Spares an idle turn the lock.
    has_letters: AtomicBool,
    /// Referenced remotes, and one more while a letter holds the loop. One counter, so that a thread that posts and
    /// then drops its remote never lets it touch zero.
    holds: AtomicUsize,
    remotes: Mutex<Slab<(Site, Option<Instant>)>>,
    /// [`STOP`], [`QUESTION`] and [`SIMULATED`], so that one load after each callback finds any.
    attention: AtomicU8,
    pub(crate) ports: PortsToVisit,
    notifier: Waker,
}

#[derive(Default)]
struct Letters {
    messages: Vec<Message>,
    askers: Vec<Sender<Holders>>,
    holds_loop: bool,
    is_closed: bool,
}

impl Mailbox {
    pub(crate) fn new(notifier: Waker, is_simulated: bool) -> Self {
        let (letters, has_letters, holds, remotes, ports) = Default::default();
        let attention = AtomicU8::new(if is_simulated { SIMULATED } else { 0 });
        Self { letters, has_letters, holds, remotes, attention, ports, notifier }
    }

    pub(crate) fn notify(&self) {
        self.notifier.wake_by_ref();
    }

    pub(crate) fn ring_port(&self, number: u64) {
        self.ports.add(number);
        self.notifier.wake_by_ref();
    }

    /// Gives the message back if the loop is gone.
    pub(crate) fn send(&self, message: Message, holds_loop: bool) -> Result<(), Message> {
        let mut letters = lock(&self.letters);
        if letters.is_closed {
            return Err(message);
        }
        letters.messages.push(message);
        if holds_loop && !std::mem::replace(&mut letters.holds_loop, true) {
            self.holds.fetch_add(1, Ordering::SeqCst);
        }
        self.has_letters.store(true, Ordering::SeqCst);
        drop(letters);
        self.notifier.wake_by_ref();
        Ok(())
    }

    /// Moves what has arrived so far to `mail`.
    #[inline]
    pub(crate) fn collect(&self, mail: &Queue<Message>) {
        if self.has_letters.load(Ordering::SeqCst) {
            let mut letters = lock(&self.letters);
            self.has_letters.store(false, Ordering::SeqCst);
            self.holds.fetch_sub(usize::from(std::mem::take(&mut letters.holds_loop)), Ordering::SeqCst);
            letters.messages.drain(..).for_each(|message| mail.push(message));
        }
    }

    /// Refuses further messages, and returns the undelivered ones.
    pub(crate) fn close(&self) -> Vec<Message> {
        let mut letters = lock(&self.letters);
        letters.is_closed = true;
        letters.askers.clear();
        std::mem::take(&mut letters.messages)
    }

    pub(crate) fn holds_loop(&self) -> bool {
        self.holds.load(Ordering::SeqCst) > 0
    }

    pub(crate) fn add_remote(&self, site: Site, born: Option<Instant>) -> usize {
        self.holds.fetch_add(1, Ordering::SeqCst);
        lock(&self.remotes).insert((site, born))
    }

    pub(crate) fn remove_remote(&self, place: usize) {
        lock(&self.remotes).remove(place);
        self.holds.fetch_sub(1, Ordering::SeqCst);
        self.notify();
    }

    pub(crate) fn remotes(&self) -> Vec<(Site, Option<Instant>)> {
        lock(&self.remotes).iter().map(|(_, &remote)| remote).collect()
    }

    fn ask(&self, asker: Sender<Holders>) {
        let mut letters = lock(&self.letters);
        if !letters.is_closed {
            letters.askers.push(asker);
            self.attention.fetch_or(QUESTION, Ordering::SeqCst);
            self.notify();
        }
    }

    pub(crate) fn take_questions(&self) -> Vec<Sender<Holders>> {
        if self.attention.load(Ordering::SeqCst) & QUESTION == 0 {
            return Vec::new();
        }
        self.attention.fetch_and(!QUESTION, Ordering::SeqCst);
        std::mem::take(&mut lock(&self.letters).askers)
    }

    #[inline]
    pub(crate) fn needs_attention(&self) -> bool {
        self.attention.load(Ordering::SeqCst) != 0
    }

    pub(crate) fn request_stop(&self) {
        self.attention.fetch_or(STOP, Ordering::SeqCst);
    }

    #[inline]
    pub(crate) fn stop_is_requested(&self) -> bool {
        self.attention.load(Ordering::SeqCst) & STOP != 0
    }

    pub(crate) fn forget_stop(&self) {
        self.attention.fetch_and(!STOP, Ordering::SeqCst);
    }
}

/// The ports that want a visit. Other threads add to it.
#[derive(Default)]
pub(crate) struct PortsToVisit {
    numbers: Mutex<BTreeSet<u64>>,
    /// Spares an idle turn the lock.
    has_any: AtomicBool,
}

impl PortsToVisit {
    fn add(&self, number: u64) {
        let mut numbers = lock(&self.numbers);
        numbers.insert(number);
        self.has_any.store(true, Ordering::SeqCst);
    }

    #[inline]
    pub(crate) fn has_any(&self) -> bool {
        self.has_any.load(Ordering::SeqCst)
    }

    pub(crate) fn take_first(&self, within: Range<u64>) -> Option<u64> {
        let mut numbers = lock(&self.numbers);
        let number = *numbers.range(within).next()?;
        numbers.remove(&number);
        self.has_any.store(!numbers.is_empty(), Ordering::SeqCst);
        Some(number)
    }
}

/// Asks a loop from another thread, and does not hold it.
#[derive(Clone)]
pub struct Inspector(pub(crate) Arc<Mailbox>);

impl Inspector {
    /// The answer comes when the loop's current callback has returned.
    pub fn ask(&self) -> Receiver<Holders> {
        let (sender, answer) = crossbeam_channel::bounded(1);
        self.0.ask(sender);
        answer
    }

    pub(crate) fn holders(&self, limit: Duration) -> io::Result<Holders> {
        self.ask().recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Disconnected => loop_is_gone(),
            RecvTimeoutError::Timeout => {
                io::Error::new(io::ErrorKind::TimedOut, "the event loop does not answer: it is blocked, or not running")
            }
        })
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
