//! The kqueue backend of phaseloop, on the `polling` crate.
//!
//! On Linux `polling` uses epoll. The backend runs there too, so that its logic is tested, and calls itself `polling`.

#![cfg(unix)]

use phaseloop_core::scheduler::PhaseScheduler;
use phaseloop_unix::PoolSizes;
use phaseloop_unix::readiness::{self, Poller, Ready};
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
    readiness::scheduler::<Kqueue>(sizes)
}

struct Kqueue {
    poller: Arc<polling::Poller>,
    events: Events,
}

impl Poller for Kqueue {
    type Watched = Watched;

    fn new() -> io::Result<Self> {
        let poller = Arc::new(polling::Poller::new()?);
        if !poller.supports_edge() {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "this system's poller is not edge-triggered"));
        }
        Ok(Self { poller, events: Events::new() })
    }

    fn name(&self) -> &'static str {
        if IS_KQUEUE { "kqueue" } else { "polling" }
    }

    fn doorbell(&self) -> Waker {
        Arc::new(Doorbell(Arc::downgrade(&self.poller))).into()
    }

    fn watch(&mut self, fd: OwnedFd, token: u32) -> io::Result<Watched> {
        // Made first, because on kqueue even a failed `add` has to be followed by a `delete`.
        let watched = Watched { fd, poller: self.poller.clone() };
        // SAFETY: `Watched` owns the descriptor, and deletes it from the poller before closing it.
        unsafe { self.poller.add_with_mode(&watched.fd, Event::all(token as usize), PollMode::Edge)? };
        Ok(watched)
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

impl AsFd for Kqueue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.poller.as_fd()
    }
}

struct Watched {
    fd: OwnedFd,
    poller: Arc<polling::Poller>,
}

impl AsFd for Watched {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        _ = self.poller.delete(&self.fd);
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
