//! The half of a backend that is the same on every Unix.

use crate::cached::CachedReads;
use crate::child::Child;
use crate::notifier::Notifier;
use crate::offload::{self, Blocking, Finished, Offload};
use crate::signals::Catcher;
use crate::socket::SocketFile;
use crate::{Medium, OpMap};
use phaseloop_core::internal::Table;
use phaseloop_core::scheduler::{
    Event, FileOp, IoId, Label, Lookup, Op, OpId, OpenFileOp, PhaseScheduler, Reply, Wait, WorkerStart, unsupported,
};
use phaseloop_core::time::Instant;
use phaseloop_pool::{Lane, PoolSizes};
use rustc_hash::FxHashMap;
use rustix::time::{ClockId, clock_gettime};
use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, thread};

/// The most that one receive delivers.
pub const CHUNK_SIZE: usize = 64 * 1024;

/// The clock, the descriptors and the pool of one loop.
///
/// `S` is a source: a descriptor that can be polled, with whatever the backend keeps beside it.
pub struct System<S> {
    /// Dropped before the descriptors, so that no signal handler writes to a closed pipe.
    pub(crate) attachments: FxHashMap<IoId, Attachment>,
    descriptors: Table<Descriptor<S>>,
    /// Each [`Op::Receive`] from a file, which is one read on the pool after another. `None` once it is cancelled.
    file_streams: OpMap<Option<IoId>>,
    cached_reads: CachedReads,
    notifier: Arc<Notifier>,
    offload: Offload,
    make_sibling: Arc<MakeScheduler>,
}

type MakeScheduler = dyn Fn() -> io::Result<Box<dyn PhaseScheduler>> + Send + Sync;

enum Descriptor<S> {
    Source(S, Medium),
    /// Shared with the operations in flight, so that its number cannot be reused under them.
    File(Arc<File>),
}

/// What a few descriptors stand for.
pub(crate) enum Attachment {
    SocketFile { _file: SocketFile },
    Standard,
    Child(Child),
    Catcher(Catcher),
}

pub(crate) fn bad_id() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

impl<S: AsFd> System<S> {
    /// `doorbell` must make the backend's wait return, from any thread. `make_sibling` makes a worker's backend.
    pub fn new(
        sizes: PoolSizes,
        doorbell: Waker,
        make_sibling: impl Fn() -> io::Result<Box<dyn PhaseScheduler>> + Send + Sync + 'static,
    ) -> Self {
        let (notifier, make_sibling) = (Notifier::new(doorbell), Arc::new(make_sibling));
        let (attachments, descriptors, file_streams, cached_reads) = Default::default();
        let offload = Offload::new(sizes, notifier.clone().into());
        Self { attachments, descriptors, file_streams, cached_reads, notifier, offload, make_sibling }
    }

    /// The monotonic clock, which is the same for all loops.
    #[inline]
    pub fn now(&self) -> Instant {
        let now = clock_gettime(ClockId::Monotonic);
        Instant::ORIGIN + Duration::from_nanos(now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64)
    }

    /// The waker for other threads.
    pub fn notifier(&self) -> Waker {
        self.notifier.clone().into()
    }

    /// Adds the source that `watch` makes of `fd` for the new id.
    pub fn add(
        &mut self,
        fd: OwnedFd,
        medium: Medium,
        watch: impl FnOnce(OwnedFd, Medium, IoId) -> io::Result<S>,
    ) -> io::Result<IoId> {
        let source = watch(fd, medium, IoId(self.descriptors.next_key()))?;
        Ok(IoId(self.descriptors.insert(Descriptor::Source(source, medium))))
    }

    /// Adds an open file.
    pub(crate) fn add_file(&mut self, file: File) -> IoId {
        IoId(self.descriptors.insert(Descriptor::File(Arc::new(file))))
    }

    /// An open source.
    #[inline]
    pub fn source(&mut self, io: IoId) -> io::Result<&mut S> {
        if let Some(Descriptor::Source(source, _)) = self.descriptors.get_mut(io.0) {
            Ok(source)
        } else {
            Err(bad_id())
        }
    }

    /// What a source is. `None` for a file.
    pub fn medium(&self, io: IoId) -> Option<Medium> {
        if let Descriptor::Source(_, medium) = self.descriptors.get(io.0)? { Some(*medium) } else { None }
    }

    /// The id of what is in a slot of the table.
    pub(crate) fn id_at(&self, slot: u32) -> Option<IoId> {
        self.descriptors.key_at(slot).map(IoId)
    }

    /// An open file.
    pub fn file(&self, io: IoId) -> io::Result<Arc<File>> {
        if let Some(Descriptor::File(file)) = self.descriptors.get(io.0) { Ok(file.clone()) } else { Err(bad_id()) }
    }

    pub(crate) fn fd(&self, io: IoId) -> io::Result<BorrowedFd<'_>> {
        match self.descriptors.get(io.0).ok_or_else(bad_id)? {
            Descriptor::Source(source, _) => Ok(source.as_fd()),
            Descriptor::File(file) => Ok(file.as_fd()),
        }
    }

    /// Closes a file, or gives a source to the backend to close.
    pub fn remove(&mut self, io: IoId) -> Option<S> {
        self.attachments.remove(&io);
        if let Descriptor::Source(source, _) = self.descriptors.remove(io.0)? { Some(source) } else { None }
    }

    /// Writes what fits without waiting. A file takes the whole first slice.
    #[inline]
    pub fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        match self.descriptors.get(io.0).ok_or_else(bad_id)? {
            Descriptor::Source(source, medium) => medium.write(source.as_fd(), data),
            Descriptor::File(file) => data.first().map_or(Ok(0), |data| (&**file).write_all(data).map(|()| data.len())),
        }
    }

    /// Starts an operation that needs another thread.
    pub fn submit(&mut self, id: OpId, op: Op, Label { probe, .. }: Label) -> io::Result<()> {
        match op {
            Op::File(op) => {
                let cached = if let FileOp::Read(path) = &op { self.cached_reads.read(path) } else { None };
                match cached {
                    Some(Ok(content)) => self.offload.finish(id, Reply::Bytes(content)),
                    Some(Err(rest)) => self.offload.submit(id, Lane::Files, rest, probe)?,
                    None => self.prepare(op).and_then(|call| self.offload.submit(id, Lane::Files, call, probe))?,
                }
                Ok(())
            }
            Op::Receive { io, .. } => self.read_next_chunk(id, io),
            Op::Lookup(Lookup { host, port, resolver, .. }) => {
                let resolve =
                    move || resolver.map_or_else(|| offload::resolve(&host, port), |own| own.resolve(&host, port));
                let call = Blocking::Other(Box::new(|| resolve().map(Reply::Addresses)));
                self.offload.submit(id, Lane::Lookups, call, probe)
            }
            Op::Job(job) => self.offload.submit(id, Lane::Jobs, Blocking::Job(job), probe),
            Op::Worker(worker) => self.start_worker(id, worker),
            _ => Err(unsupported("Unix", "this operation")),
        }
    }

    pub(crate) fn prepare(&mut self, op: FileOp) -> io::Result<Blocking> {
        let FileOp::On(io, op) = op else { return Ok(Blocking::OnPath(op)) };
        let file = self.file(io)?;
        if let OpenFileOp::Close = op {
            self.remove(io);
        }
        Ok(Blocking::OnFile(file, op))
    }

    fn read_next_chunk(&mut self, id: OpId, io: IoId) -> io::Result<()> {
        let call = Blocking::OnFile(self.file(io)?, OpenFileOp::Read(None, CHUNK_SIZE));
        self.offload.submit(id, Lane::Files, call, None)?;
        self.file_streams.insert(id, Some(io));
        Ok(())
    }

    fn start_worker(&mut self, id: OpId, worker: WorkerStart) -> io::Result<()> {
        let named = thread::Builder::new().name(worker.name.clone());
        let thread = worker.stack_size.into_iter().fold(named, thread::Builder::stack_size);
        let make_sibling = self.make_sibling.clone();
        let run = move || {
            worker.run(make_sibling());
            Ok(Reply::Done)
        };
        self.offload.run_alone(id, thread, Blocking::Other(Box::new(run)))
    }

    /// Cancels an operation that is queued on the pool.
    pub fn cancel(&mut self, id: OpId) {
        self.file_streams.get_mut(id).map(Option::take);
        self.offload.cancel(id);
    }

    /// The timeout for the backend's wait, which [`after_wait`](Self::after_wait) must follow. `None` is no limit.
    #[inline]
    pub fn before_wait(&mut self, wait: Wait, backend_has_events: bool) -> Option<Duration> {
        let may_sleep = wait != Wait::No && !backend_has_events && !self.offload.finishes_soon() && self.fall_asleep();
        if may_sleep { wait.timeout() } else { Some(Duration::ZERO) }
    }

    /// Whether another loop may sleep in this one's place. If so, a wake rings the doorbell from now on.
    pub fn before_foreign_wait(&self, backend_has_events: bool) -> bool {
        let may_sleep = !backend_has_events && self.fall_asleep();
        if !may_sleep {
            // No poll follows that would gather the news, so it has to stay news.
            self.notifier().wake();
        }
        may_sleep
    }

    fn fall_asleep(&self) -> bool {
        !self.offload.has_events() && self.notifier.fall_asleep()
    }

    /// Gathers what the pool has finished.
    #[inline]
    pub fn after_wait(&mut self) {
        self.notifier.wake_up();
        self.cached_reads.begin_turn();
        self.offload.gather();
    }

    /// The next event from the pool.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        let (id, result) = self.offload.next()?;
        let result = result.map(|finished| self.reply_for(finished));
        let Some(io) = self.file_streams.remove(id) else { return Some(Event::last(id, result)) };
        Some(match result {
            Ok(Reply::Bytes(chunk)) if chunk.is_empty() => Event::last(id, Ok(Reply::Done)),
            // If the next read cannot start, the loop asks again and learns why.
            Ok(chunk @ Reply::Bytes(_)) if io.is_some_and(|io| self.read_next_chunk(id, io).is_ok()) => {
                Event::more(id, chunk)
            }
            result => Event::last(id, result),
        })
    }

    pub(crate) fn reply_for(&mut self, finished: Finished) -> Reply {
        match finished {
            Finished::Reply(reply) => reply,
            Finished::Opened(file) => Reply::Io(self.add_file(file)),
        }
    }
}

impl<S> fmt::Debug for System<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("System").field("offload", &self.offload).finish_non_exhaustive()
    }
}
