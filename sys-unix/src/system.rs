//! The half of a backend that is the same on every Unix.

use crate::notifier::Notifier;
use crate::offload::{Blocking, Finished, Offload};
use crate::{files, socket};
use phaseloop_core::scheduler::{Control, Event, IoId, Op, OpId, Reply, Table, Wait, unsupported};
use phaseloop_core::time::Instant;
use phaseloop_pool::{Lane, PoolSizes};
use socket2::{SockRef, Socket};
use std::fs::File;
use std::io::{self, IoSlice};
use std::os::fd::AsFd;
use std::sync::{Arc, LazyLock};
use std::task::Waker;
use std::time::Duration;
use std::{fmt, time};

/// The most that one receive delivers.
pub const CHUNK_SIZE: usize = 64 * 1024;

/// One for the process, so that readings from different loops can be compared.
static ORIGIN: LazyLock<time::Instant> = LazyLock::new(time::Instant::now);

/// The clock, the descriptors and the pool of one loop. `S` is a socket with whatever the backend keeps beside it.
pub struct System<S> {
    descriptors: Table<Descriptor<S>>,
    notifier: Arc<Notifier>,
    offload: Offload,
}

enum Descriptor<S> {
    Socket(S),
    /// Shared with the operations in flight, so that its number cannot be reused under them.
    File(Arc<File>),
}

impl<S: AsFd> System<S> {
    /// `doorbell` must make the backend's wait return, from any thread.
    pub fn new(sizes: PoolSizes, doorbell: Waker) -> Self {
        let notifier = Notifier::new(doorbell);
        Self { descriptors: Table::default(), offload: Offload::new(sizes, notifier.clone().into()), notifier }
    }

    /// The monotonic clock.
    #[inline]
    pub fn now(&self) -> Instant {
        Instant::ORIGIN + ORIGIN.elapsed()
    }

    /// The waker for other threads.
    pub fn notifier(&self) -> Waker {
        self.notifier.clone().into()
    }

    /// Adds the socket that `make` builds for the new id.
    pub fn add_socket(&mut self, make: impl FnOnce(IoId) -> io::Result<S>) -> io::Result<IoId> {
        let socket = make(IoId(self.descriptors.next_key()))?;
        Ok(IoId(self.descriptors.insert(Descriptor::Socket(socket))))
    }

    /// An open socket.
    #[inline]
    pub fn socket(&mut self, io: IoId) -> io::Result<&mut S> {
        match self.descriptors.get_mut(io.0) {
            Some(Descriptor::Socket(socket)) => Ok(socket),
            _ => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }

    /// The id of what is in a slot of the table.
    pub(crate) fn id_at(&self, slot: u32) -> Option<IoId> {
        self.descriptors.key_at(slot).map(IoId)
    }

    /// An open file.
    pub fn file(&self, io: IoId) -> io::Result<Arc<File>> {
        match self.descriptors.get(io.0) {
            Some(Descriptor::File(file)) => Ok(file.clone()),
            _ => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }

    /// Closes a file, or gives a socket to the backend to close.
    pub fn remove(&mut self, io: IoId) -> Option<S> {
        match self.descriptors.remove(io.0)? {
            Descriptor::Socket(socket) => Some(socket),
            Descriptor::File(_) => None,
        }
    }

    /// Answers a request. `adopt` takes a socket that it creates.
    pub fn control(
        &mut self,
        request: Control<'_>,
        adopt: impl FnOnce(Socket, IoId) -> io::Result<S>,
    ) -> io::Result<Reply> {
        match request {
            Control::Listen(address) => self.add_socket(|io| adopt(socket::listen(address)?, io)).map(Reply::Io),
            Control::LocalAddress(io) => socket::address_reply(self.borrow(io)?.local_addr()?),
            Control::PeerAddress(io) => socket::address_reply(self.borrow(io)?.peer_addr()?),
            Control::Shutdown(io) => socket::shut_down(self.borrow(io)?).map(|()| Reply::Done),
            Control::SetOption(io, option) => socket::set_option(self.borrow(io)?, option).map(|()| Reply::Done),
            _ => Err(unsupported("Unix", "this request")),
        }
    }

    /// Writes what fits without waiting.
    #[inline]
    pub fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        socket::write(self.borrow(io)?, data)
    }

    /// Starts a file call or a job on the pool.
    pub fn submit(&mut self, id: OpId, op: Op) -> io::Result<()> {
        match op {
            Op::File(op) => self.offload(id, Lane::Files, files::prepare(op, |io| self.file(io))?),
            Op::Job(job) => {
                let run = move || {
                    job.run();
                    Ok(Finished::Reply(Reply::Done))
                };
                self.offload(id, Lane::Jobs, Box::new(run))
            }
            _ => Err(unsupported("Unix", "this operation")),
        }
    }

    /// Lets a call on the pool end an operation.
    pub fn offload(&mut self, id: OpId, lane: Lane, call: Blocking) -> io::Result<()> {
        self.offload.submit(id, lane, call)
    }

    /// Cancels an operation that is queued on the pool.
    pub fn cancel(&mut self, id: OpId) {
        self.offload.cancel(id);
    }

    /// The timeout for the backend's wait, which [`after_wait`](Self::after_wait) must follow. `None` is no limit.
    #[inline]
    pub fn before_wait(&self, wait: Wait, backend_has_events: bool) -> Option<Duration> {
        let timeout = match wait {
            Wait::No => return Some(Duration::ZERO),
            Wait::For(timeout) => Some(timeout),
            Wait::Forever => None,
        };
        let may_sleep = !backend_has_events && !self.offload.has_events() && self.notifier.fall_asleep();
        if may_sleep { timeout } else { Some(Duration::ZERO) }
    }

    /// Gathers what the pool has finished.
    #[inline]
    pub fn after_wait(&mut self) {
        self.notifier.wake_up();
        self.offload.gather();
    }

    /// The next event from the pool.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        let (id, result) = self.offload.next()?;
        let reply = result.map(|finished| match finished {
            Finished::Reply(reply) => reply,
            Finished::Opened(file) => Reply::Io(IoId(self.descriptors.insert(Descriptor::File(Arc::new(file))))),
        });
        Some(Event::last(id, reply))
    }

    fn borrow(&mut self, io: IoId) -> io::Result<SockRef<'_>> {
        self.socket(io).map(|socket| SockRef::from(&*socket))
    }
}

impl<S> fmt::Debug for System<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("System").field("offload", &self.offload).finish_non_exhaustive()
    }
}
