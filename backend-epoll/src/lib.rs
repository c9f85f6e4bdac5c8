//! The epoll backend of phaseloop, on mio. On systems other than Linux this crate is empty.

#![cfg(target_os = "linux")]
#![forbid(unsafe_code)]

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Registry, Token};
use phaseloop_core::scheduler::PhaseScheduler;
use phaseloop_unix::PoolSizes;
use phaseloop_unix::readiness::{self, Poller, Ready};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

const EVENTS_PER_TURN: usize = 1024;
const DOORBELL: Token = Token(usize::MAX);

/// Creates the backend.
pub fn scheduler(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    readiness::scheduler::<Epoll>(sizes)
}

struct Epoll {
    poll: Poll,
    registry: Rc<Registry>,
    doorbell: Waker,
    events: Events,
}

impl Poller for Epoll {
    type Watched = Watched;

    fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let registry = Rc::new(poll.registry().try_clone()?);
        let doorbell = Arc::new(Doorbell(mio::Waker::new(&registry, DOORBELL)?)).into();
        Ok(Self { poll, registry, doorbell, events: Events::with_capacity(EVENTS_PER_TURN) })
    }

    fn name(&self) -> &'static str {
        "epoll"
    }

    fn doorbell(&self) -> Waker {
        self.doorbell.clone()
    }

    fn watch(&mut self, fd: OwnedFd, token: u32) -> io::Result<Watched> {
        let interest = Interest::READABLE | Interest::WRITABLE | Interest::PRIORITY;
        self.registry.register(&mut SourceFd(&fd.as_raw_fd()), Token(token as usize), interest)?;
        Ok(Watched { fd, registry: self.registry.clone() })
    }

    #[inline(always)]
    fn wait(&mut self, timeout: Option<Duration>, mut report: impl FnMut(Ready)) -> io::Result<()> {
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
        for event in self.events.iter().filter(|event| event.token() != DOORBELL) {
            let has_ended = event.is_read_closed() || event.is_error();
            let ready = Ready::new(event.token().0 as u32)
                .readable(event.is_readable() || has_ended)
                .writable(event.is_writable() || event.is_write_closed() || event.is_error());
            // A read also stops short at urgent data.
            report(ready.only_data(!has_ended && !event.is_priority()));
        }
        Ok(())
    }
}

impl AsFd for Epoll {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.registry.as_fd()
    }
}

struct Watched {
    fd: OwnedFd,
    registry: Rc<Registry>,
}

impl AsFd for Watched {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Closing alone would leave the watch in place for as long as a duplicate is open.
        _ = self.registry.deregister(&mut SourceFd(&self.fd.as_raw_fd()));
    }
}

struct Doorbell(mio::Waker);

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        // mio deals with a full counter, which is the only way for a write to an eventfd to fail.
        _ = self.0.wake();
    }
}
