//! The epoll backend of phaseloop, on mio. On systems other than Linux this crate is empty.

#![cfg(target_os = "linux")]
#![forbid(unsafe_code)]

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use phaseloop_scheduler::PhaseScheduler;
use phaseloop_unix::{Poller, PoolSizes, Ready, in_whole_millis};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;
use std::{io, mem};

const EVENTS_PER_TURN: usize = 1024;
const INPUT: Interest = Interest::READABLE.add(Interest::PRIORITY);
const DOORBELL: Token = Token(usize::MAX);

/// Creates the backend.
pub fn scheduler(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    phaseloop_unix::scheduler(sizes, Epoll::new)
}

struct Epoll {
    poll: Poll,
    doorbell: Waker,
    events: Events,
    /// By token.
    watches: Vec<Watch>,
}

#[derive(Clone, Copy, Default)]
struct Watch {
    /// No one else has the descriptor.
    is_private: bool,
    /// Most connections never run out of room, and would only get an event that says so.
    is_for_input_only: bool,
}

impl Epoll {
    fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let doorbell = Arc::new(Doorbell(mio::Waker::new(poll.registry(), DOORBELL)?)).into();
        Ok(Self { poll, doorbell, events: Events::with_capacity(EVENTS_PER_TURN), watches: Vec::new() })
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
        self.poll.registry().register(&mut SourceFd(&fd.as_raw_fd()), Token(token as usize), INPUT | Interest::WRITABLE)
    }

    fn register_connection(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        self.poll.registry().register(&mut SourceFd(&fd.as_raw_fd()), Token(token as usize), INPUT)?;
        self.watches.resize(self.watches.len().max(token as usize + 1), Watch::default());
        self.watches[token as usize] = Watch { is_private: true, is_for_input_only: true };
        Ok(())
    }

    fn await_room(&mut self, fd: BorrowedFd<'_>, token: u32) {
        if self.watches.get_mut(token as usize).is_some_and(|watch| mem::take(&mut watch.is_for_input_only)) {
            // Changing a watch takes no memory, so it does not fail.
            let (source, interest) = (&mut SourceFd(&fd.as_raw_fd()), INPUT | Interest::WRITABLE);
            _ = self.poll.registry().reregister(source, Token(token as usize), interest);
        }
    }

    fn share(&mut self, token: u32) {
        self.watches.get_mut(token as usize).into_iter().for_each(|watch| watch.is_private = false);
    }

    fn deregister(&mut self, fd: OwnedFd, token: u32) {
        // Closing alone leaves the watch in place for as long as a duplicate is open. The one that a fork has made can
        // only cause an event that turns out to be wrong.
        if !self.watches.get_mut(token as usize).is_some_and(|watch| mem::take(watch).is_private) {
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
