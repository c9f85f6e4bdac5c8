//! The kqueue backend of phaseloop, on the `polling` crate.
//!
//! On Linux `polling` uses epoll. The backend runs there too, so that its logic is tested, and calls itself `polling`.

#![cfg(unix)]

use phaseloop_scheduler::PhaseScheduler;
use phaseloop_unix::{Poller, PoolSizes, Process, Ready};
use polling::{Event, Events, PollMode};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Weak};
use std::task::{Wake, Waker};
use std::time::Duration;

const IS_KQUEUE: bool = cfg!(any(
    target_vendor = "apple",
    target_os = "freebsd",
    target_os = "netbsd",
    target_os = "openbsd",
    target_os = "dragonfly"
));

/// Creates the backend.
pub fn scheduler(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    phaseloop_unix::scheduler(sizes, Kqueue::new)
}

struct Kqueue {
    poller: Arc<polling::Poller>,
    events: Events,
    process: Process,
}

impl Kqueue {
    fn new() -> io::Result<Self> {
        let poller = Arc::new(polling::Poller::new()?);
        if !poller.supports_edge() {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "this system's poller is not edge-triggered"));
        }
        Ok(Self { poller, events: Events::new(), process: Process::current() })
    }
}

impl Drop for Kqueue {
    fn drop(&mut self) {
        // After a fork, `polling` would take its own descriptors out of the queue, which is still the parent's.
        if !self.process.is_current() {
            std::mem::forget(self.poller.clone());
        }
    }
}

impl Poller for Kqueue {
    fn name(&self) -> &'static str {
        if IS_KQUEUE { "kqueue" } else { "polling" }
    }

    fn doorbell(&self) -> Waker {
        Arc::new(Doorbell(Arc::downgrade(&self.poller))).into()
    }

    fn register(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        // SAFETY: only the backend has this poller, and it keeps the descriptor open until it is deleted or the poller is gone.
        let added = unsafe { self.poller.add_with_mode(&fd, Event::all(token as usize), PollMode::Edge) };
        // On kqueue, one of the two filters may have been added all the same.
        added.inspect_err(|_| _ = self.poller.delete(fd))
    }

    fn deregister(&mut self, fd: OwnedFd, _: u32) {
        _ = self.poller.delete(&fd);
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        self.poller.as_fd().try_clone_to_owned()
    }

    fn wait(&mut self, timeout: Option<Duration>, mut report: impl FnMut(Ready)) -> io::Result<()> {
        self.events.clear();
        self.poller.wait(&mut self.events, timeout)?;
        for Event { key, readable, writable, .. } in self.events.iter() {
            // `polling` does not tell whether the end of the stream came with the data, so it is never `only_data`.
            report(Ready::new(key as u32).readable(readable).writable(writable));
        }
        Ok(())
    }
}

/// Weak, so that a waker that outlives the loop keeps no descriptor open.
struct Doorbell(Weak<polling::Poller>);

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        if let Some(poller) = self.0.upgrade() {
            _ = poller.notify();
        }
    }
}
