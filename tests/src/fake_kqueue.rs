//! A poller on Linux that reports as kqueue does through `polling`.
//!
//! One epoll would hide mistakes: each of its edges tells of both directions. So each direction has an epoll of its own.

use phaseloop_unix::{Poller, Ready};
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

const DOORBELL: u64 = u64::MAX;

pub(crate) struct FakeKqueue {
    /// Readable while a filter is.
    queue: OwnedFd,
    /// `EVFILT_READ` and `EVFILT_WRITE`.
    filters: [OwnedFd; 2],
    doorbell: Waker,
    events: [Vec<epoll::Event>; 2],
    writes_come_first: bool,
}

impl FakeKqueue {
    pub(crate) fn new() -> io::Result<Self> {
        let create = || epoll::create(CreateFlags::CLOEXEC);
        let (queue, filters, doorbell) = (create()?, [create()?, create()?], eventfd(0, EventfdFlags::CLOEXEC)?);
        filters.iter().try_for_each(|filter| epoll::add(&queue, filter, EventData::new_u64(0), EventFlags::IN))?;
        epoll::add(&filters[0], &doorbell, EventData::new_u64(DOORBELL), EventFlags::IN | EventFlags::ET)?;
        Ok(Self {
            queue,
            filters,
            doorbell: Arc::new(Doorbell(doorbell)).into(),
            events: [(); 2].map(|()| Vec::with_capacity(512)),
            writes_come_first: false,
        })
    }
}

impl Poller for FakeKqueue {
    fn name(&self) -> &'static str {
        "fake kqueue"
    }

    fn doorbell(&self) -> Waker {
        self.doorbell.clone()
    }

    fn register(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        // As on macOS, which does so for some terminals and for another kqueue.
        let is_queue = std::fs::read_link(format!("/proc/self/fd/{}", fd.as_raw_fd()))
            .is_ok_and(|it| it.as_os_str() == "anon_inode:[eventpoll]");
        if is_queue || rustix::termios::isatty(fd) {
            return Err(Errno::INVAL.into());
        }
        for (filter, wanted) in self.filters.iter().zip([EventFlags::IN | EventFlags::RDHUP, EventFlags::OUT]) {
            epoll::add(filter, fd, EventData::new_u64(token.into()), wanted | EventFlags::ET)?;
        }
        Ok(())
    }

    fn deregister(&mut self, fd: OwnedFd, _: u32) {
        self.filters.iter().for_each(|filter| _ = epoll::delete(filter, &fd));
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        self.queue.try_clone()
    }

    fn wait(&mut self, timeout: Option<Duration>, report: impl FnMut(Ready)) -> io::Result<()> {
        let timeout = timeout.map(|timeout| Timespec::try_from(timeout).unwrap());
        match poll(&mut [PollFd::new(&self.queue, PollFlags::IN)], timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        // The end of the input counts as writable too, even if it is only a half-close. No event tells of an error.
        let [reads, writes] = &mut self.events;
        let reads = take(&self.filters[0], reads)?.map(|(ready, has_ended)| ready.readable(true).writable(has_ended));
        let writes = take(&self.filters[1], writes)?.map(|(ready, _)| ready.writable(true));
        self.writes_come_first ^= true;
        if self.writes_come_first {
            writes.chain(reads).for_each(report)
        } else {
            reads.chain(writes).for_each(report)
        }
        Ok(())
    }
}

/// Each event, and whether it has `EV_EOF`.
fn take(filter: &OwnedFd, events: &mut Vec<epoll::Event>) -> io::Result<impl Iterator<Item = (Ready, bool)>> {
    epoll::wait(filter, spare_capacity(events), Some(&Timespec::default()))?;
    Ok(events.drain(..).filter(|event| { event.data }.u64() != DOORBELL).map(|epoll::Event { flags, data, .. }| {
        (Ready::new(data.u64() as u32), flags.intersects(EventFlags::RDHUP | EventFlags::HUP | EventFlags::ERR))
    }))
}

struct Doorbell(OwnedFd);

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        rustix::io::write(&self.0, &1u64.to_ne_bytes()).unwrap();
    }
}
