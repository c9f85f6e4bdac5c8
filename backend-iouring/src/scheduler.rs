//! From operations to entries, and from completions to events.

use crate::RingSizes;
use crate::buffers::Buffers;
use crate::doorbell::{DOORBELL, Doorbell};
use crate::files::{FileRead, LONGEST_READ, Next};
use crate::operation::{Blocked, Incoming, Kind, Once, Operation};
use crate::ring::{Completion, Ring, explain};
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{Control, Event, FileOp, IoId, Op, OpId, PhaseScheduler, Reply, Wait};
use phaseloop_core::time::Instant;
use phaseloop_unix::{CHUNK_SIZE, Lane, PoolSizes, System, socket};
use rustc_hash::FxHashMap;
use socket2::Socket;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// The user data of an entry whose completion does not matter. No operation has this id.
const IGNORED: u64 = 0;

/// How long dropping the scheduler waits for the kernel to let go, before it leaks the buffers instead.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct IoUring {
    ring: Ring,
    buffers: Buffers,
    system: System<Source>,
    doorbell: Arc<Doorbell>,
    /// An operation stays here until its entry's last completion.
    operations: FxHashMap<OpId, Operation>,
    batch: VecDeque<Completion>,
    /// Completions past their socket's budget, for the next batch.
    held_back: Vec<Completion>,
    turn: u32,
    buffers_grew_in_turn: bool,
}

struct Source {
    socket: Socket,
    /// Its data comes faster than it is taken. One enter of a multishot receive can empty the socket's whole buffer
    /// into ours, so it gets single receives until one comes back short.
    is_flooding: bool,
}

impl Source {
    fn new(socket: Socket) -> Self {
        Self { socket, is_flooding: false }
    }
}

impl AsFd for Source {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl IoUring {
    pub(crate) fn new(pool: PoolSizes, sizes: RingSizes) -> io::Result<Self> {
        let mut ring = Ring::new(sizes)?;
        let doorbell = Doorbell::new()?;
        doorbell.arm(&mut ring);
        // A seccomp profile may allow a ring to be made but not entered, and now is the time to find out.
        ring.enter(Some(Duration::ZERO)).map_err(explain)?;
        Ok(Self {
            buffers: Buffers::register(&ring, sizes.buffers)?,
            ring,
            system: System::new(pool, doorbell.clone().into()),
            doorbell,
            operations: FxHashMap::default(),
            batch: VecDeque::new(),
            held_back: Vec::new(),
            turn: 0,
            buffers_grew_in_turn: false,
        })
    }

    fn start(&mut self, id: OpId, mut kind: Kind) -> io::Result<()> {
        let entry = match &mut kind {
            Kind::Once(once) => once.entry(),
            Kind::Blocked(blocked) => blocked.entry(self.system.socket(blocked.io)?.socket.as_raw_fd()),
            Kind::Incoming(incoming) => {
                let source = self.system.socket(incoming.io)?;
                if !incoming.accepts && self.buffers.is_empty() {
                    self.buffers.grow();
                }
                incoming.entry(source.socket.as_raw_fd(), incoming.accepts || !source.is_flooding)
            }
        };
        self.operations.insert(id, Operation { kind, is_cancelled: false });
        // SAFETY: the entry points to heap memory of the operation, which `operations` keeps until the last completion.
        // A socket is closed by an entry that comes after this one.
        unsafe { self.ring.push(entry.user_data(id.to_bits())) };
        Ok(())
    }

    fn start_once(&mut self, id: OpId, once: Once) -> io::Result<()> {
        self.start(id, Kind::Once(Box::new(once)))
    }

    /// Ends an operation's entry early.
    fn interrupt(ring: &mut Ring, id: OpId) {
        // SAFETY: a cancel has no memory and no descriptor.
        unsafe { ring.push(quiet(opcode::AsyncCancel::new(id.to_bits()).build())) };
    }

    fn adopt(&mut self, socket: Socket) -> io::Result<Reply> {
        self.system.add_socket(|_| Ok(Source::new(socket))).map(Reply::Io)
    }

    fn complete(&mut self, completion: Completion) -> Option<Event> {
        if completion.user_data == DOORBELL {
            if !completion.has_more() {
                self.doorbell.arm(&mut self.ring);
            }
            return None;
        }
        let id = OpId::from_bits(completion.user_data)?;
        let Kind::Incoming(incoming) = &mut self.operations.get_mut(&id)?.kind else {
            let Operation { kind, is_cancelled } = self.operations.remove(&id)?;
            let result = match kind {
                Kind::Once(once) => self.complete_once(id, *once, is_cancelled, completion),
                Kind::Blocked(_) if is_cancelled => Ok(Some(Reply::Cancelled)),
                Kind::Blocked(blocked) => self.unblock(id, blocked, completion),
                Kind::Incoming(_) => unreachable!(),
            };
            return Some(Event::last(id, result.transpose()?));
        };
        let (io, accepts) = (incoming.io, incoming.accepts);
        if !incoming.spend(self.turn) {
            if mem::take(&mut incoming.is_multishot) {
                Self::interrupt(&mut self.ring, id);
            }
            self.set_flooding(io, true);
            self.held_back.push(completion);
            return None;
        }
        let result = if accepts { self.accepted(completion) } else { self.received(io, completion) };
        let carries_on = matches!(result, Ok(None | Some(Reply::Io(_) | Reply::Bytes(_))));
        if completion.has_more() || (carries_on && self.renew(id)) {
            return Some(Event::more(id, result.ok()??));
        }
        self.operations.remove(&id);
        Some(Event::last(id, result.map(|reply| reply.unwrap_or(Reply::Cancelled))))
    }

    /// Gives an accept or a receive a new entry, unless it has been cancelled.
    fn renew(&mut self, id: OpId) -> bool {
        match self.operations.remove(&id) {
            Some(Operation { kind, is_cancelled: false }) => self.start(id, kind).is_ok(),
            _ => false,
        }
    }

    /// `None` if there is nothing to report.
    fn accepted(&mut self, completion: Completion) -> io::Result<Option<Reply>> {
        match completion.count() {
            // SAFETY: the result of an accept is a descriptor that nothing else owns.
            Ok(_) => self.adopt(unsafe { Socket::from_raw_fd(completion.result) }).map(Some),
            Err(error) if was_interrupted(&error) || socket::is_about_one_connection(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// `None` if there is nothing to report.
    fn received(&mut self, io: IoId, completion: Completion) -> io::Result<Option<Reply>> {
        let count = completion.count();
        // SAFETY: the kernel says so, and a completion gets here once.
        let chunk = completion.buffer().map(|id| unsafe { self.buffers.take(id, *count.as_ref().unwrap_or(&0)) });
        match count {
            Ok(0) => Ok(Some(Reply::Done)),
            Ok(count) => {
                if count < CHUNK_SIZE && !completion.has_more() {
                    self.set_flooding(io, false);
                }
                Ok(chunk.map(Reply::Bytes))
            }
            // By the next enter, the completions before this one have given their buffers back.
            Err(error) if error.raw_os_error() == Some(libc::ENOBUFS) => {
                if !mem::replace(&mut self.buffers_grew_in_turn, true) {
                    self.buffers.grow();
                }
                Ok(None)
            }
            Err(error) if was_interrupted(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn set_flooding(&mut self, io: IoId, is_flooding: bool) {
        if let Ok(source) = self.system.socket(io) {
            source.is_flooding = is_flooding;
        }
    }

    /// `None` if there is still no room. The poll points to no memory, so the operation need not outlast it.
    fn unblock(&mut self, id: OpId, blocked: Box<Blocked>, completion: Completion) -> io::Result<Option<Reply>> {
        let sent = match completion.count() {
            Err(error) if !was_interrupted(&error) => Err(error),
            Ok(events) if blocked.is_ended_by(events) => {
                self.system.try_write(blocked.io, &[IoSlice::new(&blocked.data[blocked.from..])])
            }
            _ => Err(io::ErrorKind::WouldBlock.into()),
        };
        match (sent.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock), completion.has_more()) {
            (true, true) => {
                _ = self.operations.insert(id, Operation { kind: Kind::Blocked(blocked), is_cancelled: false })
            }
            (true, false) => self.start(id, Kind::Blocked(blocked))?,
            (false, is_armed) => {
                if is_armed {
                    Self::interrupt(&mut self.ring, id);
                }
                return sent.map(|count| Some(Reply::Sent { data: blocked.data, count }));
            }
        }
        Ok(None)
    }

    /// `None` if the operation has another step to go.
    fn complete_once(
        &mut self,
        id: OpId,
        once: Once,
        is_cancelled: bool,
        completion: Completion,
    ) -> io::Result<Option<Reply>> {
        if completion.count().is_err_and(|error| was_interrupted(&error)) {
            return if is_cancelled { Ok(Some(Reply::Cancelled)) } else { self.start_once(id, once).map(|()| None) };
        }
        match once {
            Once::Connect { socket, .. } => completion.count().and_then(|_| self.adopt(socket)).map(Some),
            // SAFETY: a read has one entry at a time.
            Once::File(read) => match unsafe { read.advance(completion) }? {
                Next::Finish(reply) => Ok(Some(reply)),
                _ if is_cancelled => Ok(Some(Reply::Cancelled)),
                Next::Submit(read) => self.start_once(id, Once::File(read)).map(|()| None),
                Next::Offload(call) => self.system.offload(id, Lane::Files, call).map(|()| None),
            },
        }
    }
}

fn quiet(entry: squeue::Entry) -> squeue::Entry {
    entry.user_data(IGNORED).flags(squeue::Flags::SKIP_SUCCESS)
}

fn was_interrupted(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ECANCELED | libc::EINTR))
}

impl PhaseScheduler for IoUring {
    fn name(&self) -> &'static str {
        "io_uring"
    }

    fn now(&self) -> Instant {
        self.system.now()
    }

    fn notifier(&self) -> Waker {
        self.system.notifier()
    }

    fn control(&mut self, request: Control<'_>) -> io::Result<Reply> {
        self.system.control(request, |socket, _| Ok(Source::new(socket)))
    }

    fn submit(&mut self, id: OpId, op: Op) -> io::Result<()> {
        match op {
            Op::Accept { io, per_turn } => self.start(id, Kind::Incoming(Incoming::new(io, true, per_turn))),
            Op::Receive { io, per_turn } => self.start(id, Kind::Incoming(Incoming::new(io, false, per_turn))),
            Op::Connect(address) => {
                self.start_once(id, Once::Connect { socket: socket::tcp(&address)?, address: address.into() })?;
                self.flush();
                Ok(())
            }
            Op::Send { io, data, from } => self.start(id, Kind::Blocked(Box::new(Blocked { io, data, from }))),
            Op::File(FileOp::ReadAt { io, offset, len }) if len <= LONGEST_READ => {
                self.start_once(id, Once::File(FileRead::at(self.system.file(io)?, offset, len)))
            }
            Op::File(FileOp::Read(ref path)) => match FileRead::whole(path) {
                Some(read) => self.start_once(id, Once::File(read)),
                None => self.system.submit(id, op),
            },
            op => self.system.submit(id, op),
        }
    }

    fn cancel(&mut self, id: OpId) {
        let Some(operation) = self.operations.get_mut(&id) else { return self.system.cancel(id) };
        if !mem::replace(&mut operation.is_cancelled, true) {
            Self::interrupt(&mut self.ring, id);
        }
        if let Kind::Incoming(Incoming { io, .. }) = operation.kind {
            self.set_flooding(io, true);
        }
    }

    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        self.system.try_write(io, data)
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        (self.turn, self.buffers_grew_in_turn) = (self.turn.wrapping_add(1), false);
        while let Some(completion) = self.held_back.pop() {
            self.batch.push_front(completion);
        }
        let entered = self.ring.enter(self.system.before_wait(wait, !self.batch.is_empty()));
        self.batch.extend(self.ring.reap());
        self.system.after_wait();
        entered
    }

    fn next_event(&mut self) -> Option<Event> {
        while let Some(completion) = self.batch.pop_front() {
            if let Some(event) = self.complete(completion) {
                return Some(event);
            }
        }
        self.system.next_event()
    }

    fn close(&mut self, io: IoId) {
        let Some(Source { socket, .. }) = self.system.remove(io) else { return };
        // SAFETY: the entry owns the descriptor now. It follows all that use the number, and their cancels.
        unsafe { self.ring.push(quiet(opcode::Close::new(types::Fd(socket.into_raw_fd())).build())) };
        // The peer sees the close now, even if the loop goes on to block.
        self.flush();
    }

    fn recycle(&mut self, buffer: Vec<u8>) {
        self.buffers.recycle(buffer);
    }

    fn flush(&mut self) {
        // The next poll meets the same error, and reports it.
        _ = self.ring.enter(Some(Duration::ZERO));
    }
}

impl Drop for IoUring {
    /// Closing a ring does not wait for the kernel to stop using our memory, so this does.
    fn drop(&mut self) {
        Vec::from_iter(self.operations.keys().copied()).into_iter().for_each(|id| self.cancel(id));
        self.flush();
        let began = self.now();
        while !self.operations.is_empty() {
            let Some(left) = PATIENCE.checked_sub(self.now() - began) else { break };
            if self.poll_phase(Wait::For(left)).is_err() {
                break;
            }
            while self.next_event().is_some() {}
        }
        if !self.operations.is_empty() {
            mem::forget(mem::take(&mut self.operations));
            self.buffers.leak();
        }
    }
}
