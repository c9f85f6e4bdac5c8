//! Reaching a loop from other threads.

use crate::callback::{Queue, Site};
use crate::current;
use crate::error::loop_is_gone;
use crate::state::Core;
use crate::task::TaskWaker;
use crate::worker::Rung;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::{fmt, io};

/// A handle through which other threads reach the current loop.
#[track_caller]
pub fn remote() -> Remote {
    Remote::new(&current::get("remote"))
}

/// Posts closures to a loop, or stops it, from any thread.
///
/// It holds the loop until it and all its clones have been dropped, or until [`set_ref`](Self::set_ref) says not to.
#[derive(Clone)]
pub struct Remote(Arc<Link>);

struct Link {
    mailbox: Arc<Mailbox>,
    referenced: Mutex<bool>,
}

impl Remote {
    pub(crate) fn new(core: &Core) -> Self {
        let remote = Self(Arc::new(Link { mailbox: core.mailbox.clone(), referenced: Mutex::new(false) }));
        remote.set_ref(true);
        remote
    }

    /// Runs `f` on the loop, in its next poll phase. Closures posted by one thread run in order.
    ///
    /// If the loop has been dropped, `f` is dropped and the error is `NotConnected`.
    #[track_caller]
    pub fn post(&self, f: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.post_from(Location::caller(), f)
    }

    pub(crate) fn post_from(&self, site: Site, f: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.0.mailbox.send(Message::Call(site, Box::new(f)), self.has_ref())
    }

    /// Ends the current run after the callback that is running, even in an endless chain of ticks.
    ///
    /// If the loop is not running, its next run ends after the main closure.
    pub fn stop(&self) {
        self.0.mailbox.request_stop();
        self.0.mailbox.notifier.wake_by_ref();
    }

    /// Sets whether this remote, its clones and what they post hold the loop.
    pub fn set_ref(&self, referenced: bool) {
        self.0.set_ref(referenced);
    }

    /// Whether this remote holds the loop.
    pub fn has_ref(&self) -> bool {
        *lock(&self.0.referenced)
    }
}

impl Link {
    fn set_ref(&self, referenced: bool) {
        let mut flag = lock(&self.referenced);
        match (std::mem::replace(&mut *flag, referenced), referenced) {
            (false, true) => _ = self.mailbox.holds.fetch_add(1, Ordering::SeqCst),
            (true, false) => {
                self.mailbox.holds.fetch_sub(1, Ordering::SeqCst);
                self.mailbox.notifier.wake_by_ref();
            }
            _ => {}
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.set_ref(false);
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("has_ref", &self.has_ref()).finish_non_exhaustive()
    }
}

pub(crate) enum Message {
    Call(Site, Box<dyn FnOnce() + Send>),
    Wake(Arc<TaskWaker>),
}

impl Message {
    pub(crate) fn deliver(self, core: &Core) {
        match self {
            Self::Call(site, f) => core.guard(site, f),
            Self::Wake(waker) => waker.arrive(core),
        }
    }
}

/// The part of a loop that other threads share.
pub(crate) struct Mailbox {
    letters: Mutex<Letters>,
    /// Spares an idle turn the lock.
    has_letters: AtomicBool,
    /// Referenced remotes, and one more while a letter holds the loop. One counter, so that a thread that posts and
    /// then drops its remote never lets it touch zero.
    holds: AtomicUsize,
    stop: AtomicBool,
    pub(crate) ports: Rung,
    notifier: Waker,
}

#[derive(Default)]
struct Letters {
    messages: Vec<Message>,
    holds_loop: bool,
    is_closed: bool,
}

impl Mailbox {
    pub(crate) fn new(notifier: Waker) -> Self {
        let (letters, has_letters, holds, stop, ports) = Default::default();
        Self { letters, has_letters, holds, stop, ports, notifier }
    }

    pub(crate) fn notify(&self) {
        self.notifier.wake_by_ref();
    }

    pub(crate) fn ring_port(&self, number: u64) {
        self.ports.add(number);
        self.notifier.wake_by_ref();
    }

    pub(crate) fn send(&self, message: Message, holds_loop: bool) -> io::Result<()> {
        let mut letters = lock(&self.letters);
        if letters.is_closed {
            drop(letters);
            return Err(loop_is_gone());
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
        std::mem::take(&mut letters.messages)
    }

    pub(crate) fn holds_loop(&self) -> bool {
        self.holds.load(Ordering::SeqCst) > 0
    }

    pub(crate) fn request_stop(&self) {
        self.stop.store(true, Ordering::SeqCst);
    }

    #[inline]
    pub(crate) fn stop_is_requested(&self) -> bool {
        self.stop.load(Ordering::SeqCst)
    }

    pub(crate) fn forget_stop(&self) {
        self.stop.store(false, Ordering::SeqCst);
    }
}

/// No user code runs under these locks, so a poisoned one still guards a sound value.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
