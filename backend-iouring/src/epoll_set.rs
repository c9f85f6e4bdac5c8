//! The descriptors that the ring must not touch: listeners, UDP and Unix sockets, pipes, terminals and the doorbell.

use phaseloop_unix::{Ready, in_whole_millis};
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::event::{EventfdFlags, Timespec, eventfd};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, OnceLock};
use std::task::Wake;
use std::time::Duration;

const EVENTS_PER_TURN: usize = 1024;
const INPUT: EventFlags = EventFlags::IN.union(EventFlags::PRI).union(EventFlags::RDHUP).union(EventFlags::ET);
const DOORBELL: u64 = u64::MAX;

pub(crate) struct EpollSet {
    pub(crate) fd: OwnedFd,
    pub(crate) doorbell: Arc<Doorbell>,
    /// Whether it may have events.
    pub(crate) is_ready: bool,
    events: Vec<epoll::Event>,
}

impl EpollSet {
    pub(crate) fn new() -> io::Result<Self> {
        let (fd, doorbell) =
            (epoll::create(CreateFlags::CLOEXEC)?, Doorbell { fd: new_eventfd()?, foreign: OnceLock::new() });
        epoll::add(&fd, &doorbell.fd, EventData::new_u64(DOORBELL), EventFlags::IN | EventFlags::ET)?;
        Ok(Self { fd, doorbell: doorbell.into(), is_ready: false, events: Vec::with_capacity(EVENTS_PER_TURN) })
    }

    pub(crate) fn add(&self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        Ok(epoll::add(&self.fd, fd, EventData::new_u64(token.into()), INPUT | EventFlags::OUT)?)
    }

    pub(crate) fn add_for_input(&self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        Ok(epoll::add(&self.fd, fd, EventData::new_u64(token.into()), INPUT)?)
    }

    pub(crate) fn remove(&self, fd: BorrowedFd<'_>) {
        _ = epoll::delete(&self.fd, fd);
    }

    pub(crate) fn wait(&mut self, timeout: Option<Duration>, report: impl FnMut(Ready)) -> io::Result<()> {
        let timeout = in_whole_millis(self.fd.as_fd(), timeout).and_then(|timeout| Timespec::try_from(timeout).ok());
        self.is_ready = match epoll::wait(&self.fd, spare_capacity(&mut self.events), timeout.as_ref()) {
            Ok(count) => count >= EVENTS_PER_TURN,
            Err(rustix::io::Errno::INTR) => true,
            Err(error) => return Err(error.into()),
        };
        let events = self.events.drain(..).map(|epoll::Event { flags, data, .. }| (data.u64(), flags));
        events.filter(|&(data, _)| data != DOORBELL).map(|(token, flags)| ready(token as u32, flags)).for_each(report);
        Ok(())
    }
}

#[inline]
fn ready(token: u32, flags: EventFlags) -> Ready {
    // A read also stops short at urgent data.
    let (broken, more_than_data) = (EventFlags::ERR | EventFlags::HUP, EventFlags::RDHUP | EventFlags::PRI);
    Ready::new(token)
        .readable(flags.intersects(EventFlags::IN | more_than_data | broken))
        .writable(flags.intersects(EventFlags::OUT | broken))
        .only_data(!flags.intersects(more_than_data | broken))
}

pub(crate) fn new_eventfd() -> io::Result<OwnedFd> {
    Ok(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?)
}

/// How another thread ends the wait. Each write is an edge, so it is never read.
pub(crate) struct Doorbell {
    fd: OwnedFd,
    /// What another loop sleeps on. The kernel would signal it too, but from inside the write to one eventfd it puts
    /// off the write to another for an RCU grace period, which is many milliseconds.
    pub(crate) foreign: OnceLock<OwnedFd>,
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        for fd in [&self.fd].into_iter().chain(self.foreign.get()) {
            // This fails only after 2^64 writes.
            _ = rustix::io::write(fd, &1u64.to_ne_bytes());
        }
    }
}
