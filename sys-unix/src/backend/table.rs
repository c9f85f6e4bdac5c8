//! The descriptors of one loop, and their events.

use super::file_stream::FileStream;
use crate::adopt;
use crate::child::Child;
use crate::fork::Process;
use crate::held::{HeldWrites, Room};
use crate::medium::Medium;
use crate::poller::{Poller, Ready};
use crate::signals::Catcher;
use crate::socket::SocketFile;
use phaseloop_scheduler::internal::Table;
use phaseloop_scheduler::{DescriptorQueue, Event, IoId, Readiness};
use socket2::SockRef;
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::{Duration, Instant};

const UNWATCHED_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Handles<P> {
    /// These two are dropped before the descriptors that they name.
    pub(super) held: HeldWrites,
    pub(super) poller: P,
    pub(super) table: Table<Entry>,
    pub(super) batch: VecDeque<Event>,
    /// What became known after the batch was fixed.
    next_batch: Vec<Event>,
    /// Those that the poller cannot watch, or not fully. They are tried at intervals.
    unwatched: Vec<IoId>,
    unwatched_are_due: Option<Instant>,
    pub(super) process: Process,
    #[cfg(target_os = "linux")]
    pub(super) datagrams: crate::datagrams::Batch,
}

pub(super) enum Entry {
    Polled(Polled),
    File(Box<FileStream>),
}

/// A descriptor that the poller watches.
pub(super) struct Polled {
    /// Dropped before the descriptor, so that no signal handler writes to a closed pipe.
    pub(super) purpose: Option<Box<Purpose>>,
    pub(super) fd: OwnedFd,
    pub(super) medium: Medium,
    /// See [`Ready::only_data`].
    pub(super) only_data: bool,
    pub(super) was_readable: bool,
    pub(super) room: Room,
    /// Whether someone else may have the descriptor too.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux reads ahead"))]
    pub(super) is_shared: bool,
}

/// What a few descriptors stand for.
pub(super) enum Purpose {
    Listener {
        _file: SocketFile,
    },
    /// A connect that has failed at the call.
    Refused(io::Error),
    Standard,
    /// A pipe that was open both ways, and whose write side has been ended.
    EndedPipe,
    Child(Child),
    Catcher(Catcher),
    /// A Unix socket that keeps the descriptors that it receives.
    Receiver(Rc<DescriptorQueue>),
}

pub(super) fn bad_id() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

impl<P: Poller> Handles<P> {
    pub(super) fn new(poller: P) -> Self {
        let (table, batch, next_batch) = Default::default();
        Self {
            held: HeldWrites::new(Process::current()),
            poller,
            table,
            batch,
            next_batch,
            unwatched: Vec::new(),
            unwatched_are_due: None,
            process: Process::current(),
            #[cfg(target_os = "linux")]
            datagrams: Default::default(),
        }
    }

    pub(super) fn add(&mut self, fd: impl Into<OwnedFd>, medium: Medium, purpose: Option<Purpose>) -> io::Result<IoId> {
        let fd = fd.into();
        self.poller.register(fd.as_fd(), self.table.next_key().slot())?;
        Ok(self.insert(fd, medium, purpose))
    }

    /// Adds a descriptor from elsewhere. The kqueue of macOS refuses `/dev/tty` and other kqueues, and does not report the end of a named pipe.
    pub(super) fn add_foreign(&mut self, fd: OwnedFd, medium: Medium) -> io::Result<IoId> {
        let is_watched = match self.poller.register(fd.as_fd(), self.table.next_key().slot()) {
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENODEV)) => false,
            registered => registered.map(|()| !(cfg!(target_vendor = "apple") && adopt::is_named_pipe(fd.as_fd())))?,
        };
        let io = self.insert(fd, medium, None);
        self.unwatched.extend((!is_watched).then_some(io));
        Ok(io)
    }

    /// Reports them if their time has come, and gives how long the wait may then be.
    #[cold]
    fn try_unwatched(&mut self, timeout: Option<Duration>) -> Option<Duration> {
        self.unwatched.retain(|io| self.table.get(io.0).is_some());
        let now = Instant::now();
        if let Some(due) = self.unwatched_are_due.filter(|&due| due > now) {
            return Some(timeout.map_or(due - now, |timeout| timeout.min(due - now)));
        }
        self.unwatched_are_due = Some(now + UNWATCHED_INTERVAL);
        self.batch
            .extend(self.unwatched.iter().map(|&io| Event::Ready(io, Readiness { readable: true, writable: true })));
        Some(Duration::ZERO)
    }

    /// Adds a TCP socket that we have made or accepted.
    pub(super) fn add_connection(&mut self, fd: OwnedFd) -> io::Result<IoId> {
        self.poller.register_connection(fd.as_fd(), self.table.next_key().slot())?;
        let io = self.insert(fd, Medium::Tcp, None);
        self.polled(io)?.room = Room::BeforeFirstWrite;
        Ok(io)
    }

    fn insert(&mut self, fd: OwnedFd, medium: Medium, purpose: Option<Purpose>) -> IoId {
        // Other media stop a read short at the end of a line or of a message.
        let (purpose, only_data) = (purpose.map(Box::new), medium == Medium::Tcp);
        IoId(self.table.insert(Entry::Polled(Polled {
            purpose,
            fd,
            medium,
            only_data,
            was_readable: false,
            room: Room::Unsure,
            is_shared: false,
        })))
    }

    /// Closes a descriptor. A file is given back, since closing one may block.
    pub(super) fn remove(&mut self, io: IoId) -> Option<Box<FileStream>> {
        self.held.forget(&mut self.poller, io);
        #[cfg(target_os = "linux")]
        self.datagrams.forget(io);
        match self.table.remove(io.0)? {
            Entry::File(stream) => return Some(stream).filter(|_| self.process.is_current()),
            Entry::Polled(Polled { purpose, fd, .. }) if self.process.is_current() => {
                drop(purpose);
                self.poller.deregister(fd, io.slot());
            }
            Entry::Polled(_) => {}
        }
        None
    }

    #[inline]
    pub(super) fn polled(&mut self, io: IoId) -> io::Result<&mut Polled> {
        if let Some(Entry::Polled(polled)) = self.table.get_mut(io.0) { Ok(polled) } else { Err(bad_id()) }
    }

    pub(super) fn purpose(&mut self, io: IoId) -> Option<&mut Purpose> {
        self.polled(io).ok()?.purpose.as_deref_mut()
    }

    #[inline]
    pub(super) fn fd(&self, io: IoId) -> io::Result<BorrowedFd<'_>> {
        match self.table.get(io.0).ok_or_else(bad_id)? {
            Entry::Polled(polled) => Ok(polled.fd.as_fd()),
            Entry::File(stream) => Ok(stream.as_fd()),
        }
    }

    #[inline]
    pub(super) fn on_socket<T>(&self, io: IoId, call: impl FnOnce(SockRef<'_>) -> io::Result<T>) -> io::Result<T> {
        call(SockRef::from(&self.fd(io)?))
    }

    /// Comes before whatever the outside could see, so that it sees things in order.
    #[inline]
    pub(super) fn send_held(&mut self) {
        self.held.send(&mut self.poller);
    }

    pub(super) fn await_room(&mut self, io: IoId) {
        if let Some(Entry::Polled(polled)) = self.table.get(io.0) {
            self.poller.await_room(polled.fd.as_fd(), io.slot());
        }
    }

    pub(super) fn report_later(&mut self, io: IoId, readiness: Readiness) {
        self.next_batch.push(Event::Ready(io, readiness));
    }

    #[inline]
    pub(super) fn has_events(&self) -> bool {
        !(self.batch.is_empty() && self.next_batch.is_empty())
    }

    #[inline]
    pub(super) fn wait(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        if !self.next_batch.is_empty() {
            self.batch.extend(self.next_batch.drain(..));
        }
        let timeout = if self.unwatched.is_empty() { timeout } else { self.try_unwatched(timeout) };
        self.poller.wait(timeout, |ready| self.batch.extend(event_for(&mut self.table, ready)))
    }

    /// Whether there is no event, and the next will make the poller's descriptor readable.
    pub(super) fn prepare_wait(&mut self) -> io::Result<bool> {
        let is_empty = self.poller.prepare_wait(|ready| self.next_batch.extend(event_for(&mut self.table, ready)))?;
        Ok(is_empty && !self.has_events())
    }
}

#[inline]
fn event_for(table: &mut Table<Entry>, ready: Ready) -> Option<Event> {
    let key = table.key_at(ready.token)?;
    let Entry::Polled(polled) = &mut table[ready.token] else { return None };
    polled.only_data &= ready.only_data;
    polled.was_readable |= ready.readiness.readable;
    Some(Event::Ready(IoId(key), ready.readiness))
}
