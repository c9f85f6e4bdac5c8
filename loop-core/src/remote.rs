//! Reaching a loop from other threads.

use crate::context;
use crate::error::loop_is_gone;
use crate::holders::Holders;
use crate::instant::Instant;
use crate::mailbox::{Inspector, Mailbox, Mark, Message};
use crate::state::{Core, current};
use crate::sync::{Mutex, lock};
use phaseloop_scheduler::Site;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

/// A handle through which other threads reach the current loop.
#[track_caller]
#[doc(alias("Handle"))]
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
    site: Site,
    born: Option<Instant>,
    /// Its place among the mailbox's remotes, while it holds the loop.
    entry: Mutex<Option<usize>>,
}

impl Remote {
    #[track_caller]
    pub(crate) fn new(core: &Core) -> Self {
        let (mailbox, site, born) = (core.mailbox.clone(), Site::caller(), core.birth_time());
        let remote = Self(Arc::new(Link { mailbox, site, born, entry: Mutex::new(None) }));
        remote.set_ref(true);
        remote
    }

    /// Runs `f` on the loop, in its next poll phase. Closures posted by one thread run in order.
    ///
    /// If the loop has been dropped, `f` is dropped and the error is `NotConnected`.
    #[track_caller]
    pub fn post(&self, f: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.post_from(Site::caller(), context::mark(), f)
    }

    pub(crate) fn post_from(
        &self,
        site: Site,
        mark: Option<Mark>,
        f: impl FnOnce() + Send + 'static,
    ) -> io::Result<()> {
        self.0.mailbox.send(Message::Call(site, mark, Box::new(f)), self.has_ref()).map_err(|_| loop_is_gone())
    }

    /// Ends the current run after the callback that is running, even in an endless chain of ticks.
    ///
    /// If the loop is not running, its next run ends after the main closure.
    pub fn stop(&self) {
        self.0.mailbox.request_stop();
        self.0.mailbox.notify();
    }

    /// Blocks this thread until the loop has listed what holds it, which it does between any two callbacks or ticks.
    ///
    /// Fails with `TimedOut` if the loop is blocked or not running for all of `limit`, as it is if this is its thread.
    pub fn holders(&self, limit: Duration) -> io::Result<Holders> {
        Inspector(self.0.mailbox.clone()).holders(limit)
    }

    /// Sets whether this remote, its clones and what they post hold the loop.
    pub fn set_ref(&self, referenced: bool) {
        self.0.set_ref(referenced);
    }

    /// Whether this remote holds the loop.
    pub fn has_ref(&self) -> bool {
        lock(&self.0.entry).is_some()
    }
}

impl Link {
    fn set_ref(&self, referenced: bool) {
        let mut entry = lock(&self.entry);
        match (*entry, referenced) {
            (None, true) => *entry = Some(self.mailbox.add_remote(self.site, self.born)),
            (Some(place), false) => {
                *entry = None;
                self.mailbox.remove_remote(place);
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
