//! The epoll backend of phaseloop, on mio. On systems other than Linux this crate is empty.

#![cfg(target_os = "linux")]
#![forbid(unsafe_code)]

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use phaseloop_scheduler::PhaseScheduler;
use phaseloop_unix::{Poller, PoolSizes, Ready, in_whole_millis};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

const EVENTS_PER_TURN: usize = 1024;
const DOORBELL: Token = Token(usize::MAX);

/// Creates the backend.
pub fn scheduler(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    phaseloop_unix::scheduler(sizes, Epoll::new)
}

struct Epoll {
    poll: Poll,
    doorbell: Waker,
    events: Events,
    /// By token: whether no one else has the descriptor.
    is_private: Vec<bool>,
}

impl Epoll {
    fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let doorbell = Arc::new(Doorbell(mio::Waker::new(poll.registry(), DOORBELL)?)).into();
        Ok(Self { poll, doorbell, events: Events::with_capacity(EVENTS_PER_TURN), is_private: Vec::new() })
    }
}

impl Poller for Epoll {
    fn name(&self) -> &'static str {
        "epoll"
    }

    fn doorbell(&self) -> Waker {
        self.doorbell.clone()
    }

    fn register(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        let interest = Interest::READABLE | Interest::WRITABLE | Interest::PRIORITY;
        self.poll.registry().register(&mut SourceFd(&fd.as_raw_fd()), Token(token as usize), interest)
    }

    fn register_connection(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        self.register(fd, token)?;
        self.is_private.resize(self.is_private.len().max(token as usize + 1), false);
        self.is_private[token as usize] = true;
        Ok(())
    }

    fn share(&mut self, token: u32) {
        self.is_private.get_mut(token as usize).into_iter().for_each(|is_private| *is_private = false);
    }

    fn deregister(&mut self, fd: OwnedFd, token: u32) {
        // Closing alone leaves the watch in place for as long as a duplicate is open. The one that a fork has made can
        // only cause an event that turns out to be wrong.
        if !self.is_private.get_mut(token as usize).is_some_and(std::mem::take) {
            _ = self.poll.registry().deregister(&mut SourceFd(&fd.as_raw_fd()));
        }
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        self.poll.registry().as_fd().try_clone_to_owned()
    }

    #[inline(always)]
    fn wait(&mut self, timeout: Option<Duration>, mut report: impl FnMut(Ready)) -> io::Result<()> {
        let timeout = in_whole_millis(self.poll.registry().as_fd(), timeout);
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

struct Doorbell(mio::Waker);

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        // mio deals with a full counter, which is the only way for a write to an eventfd to fail.
        _ = self.0.wake();
    }
}
