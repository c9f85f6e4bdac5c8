//! From operations to entries, and from completions to events.

use crate::RingSizes;
use crate::buffers::{Buffers, DATAGRAM_SIZE};
use crate::doorbell::{DOORBELL, Doorbell};
use crate::files::FileCall;
use crate::incoming::{Incoming, Wants, datagram_layout};
use crate::once::Once;
use crate::ring::{Completion, REST_WITHOUT_MEMORY, Ring, explain};
use crate::waiting::Waiting;
use phaseloop_core::scheduler::{
    Control, Direction, Event, FileOp, IoId, Label, Op, OpId, PhaseScheduler, Reply, Wait,
};
use phaseloop_core::time::Instant;
use phaseloop_unix::{Medium, OpMap, PoolSizes, System};
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// How long dropping the scheduler waits for the kernel to let go, before it leaks the buffers instead.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct IoUring {
    pub(crate) ring: Ring,
    pub(crate) stream_buffers: Buffers,
    pub(crate) datagram_buffers: Buffers,
    pub(crate) datagram_layout: Box<libc::msghdr>,
    pub(crate) system: System<Source>,
    doorbell: Arc<Doorbell>,
    /// An operation that lends the kernel memory stays here until its entry's last completion.
    pub(crate) operations: OpMap<Operation>,
    pub(crate) batch: VecDeque<Completion>,
    /// Completions past their socket's budget, for the next batch.
    pub(crate) held_back: Vec<Completion>,
    pub(crate) turn: u32,
}

pub(crate) struct Operation {
    pub(crate) kind: Kind,
    pub(crate) is_cancelled: bool,
}

pub(crate) enum Kind {
    Incoming(Incoming),
    Waiting(Box<Waiting>),
    Once(Box<Once>),
}

impl Operation {
    pub(crate) fn new(kind: Kind) -> Self {
        Self { kind, is_cancelled: false }
    }
}

pub(crate) struct Source {
    pub(crate) fd: OwnedFd,
    pub(crate) medium: Medium,
    /// Its data comes faster than it is taken. One enter of a multishot receive can empty the socket's whole buffer
    /// into ours, so it gets single receives until one comes back short.
    pub(crate) is_flooding: bool,
}

impl Source {
    fn watch(fd: OwnedFd, medium: Medium, _: IoId) -> io::Result<Self> {
        Ok(Self { fd, medium, is_flooding: false })
    }
}

impl AsFd for Source {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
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
            stream_buffers: Buffers::for_streams(&ring, sizes.buffers)?,
            datagram_buffers: Buffers::for_datagrams(&ring, sizes.buffers)?,
            datagram_layout: datagram_layout(),
            ring,
            system: System::new(pool, doorbell.clone().into(), move || crate::scheduler(pool, sizes)),
            doorbell,
            operations: OpMap::default(),
            batch: VecDeque::new(),
            held_back: Vec::new(),
            turn: 0,
        })
    }

    pub(crate) fn start(&mut self, id: OpId, mut kind: Kind) -> io::Result<()> {
        let entry = match &mut kind {
            Kind::Incoming(incoming) => {
                incoming.ticket = self.ring.next_ticket();
                incoming.entry(self.system.source(incoming.io)?, &self.datagram_layout)
            }
            Kind::Waiting(waiting) => waiting.entry(self.system.source(waiting.io)?.fd.as_raw_fd()),
            Kind::Once(once) => once.entry(),
        };
        self.operations.insert(id, Operation::new(kind));
        // SAFETY: the entry points to heap memory of the scheduler or of the operation, which `operations` keeps until
        // the last completion. A source is closed only once this entry has been submitted.
        unsafe { self.ring.push(entry.user_data(id.to_bits())) };
        Ok(())
    }

    pub(crate) fn adopt(&mut self, socket: OwnedFd, medium: Medium) -> io::Result<Reply> {
        self.system.add(socket, medium, Source::watch).map(Reply::Io)
    }

    fn complete(&mut self, completion: Completion) -> Option<Event> {
        if completion.user_data == DOORBELL {
            if !completion.has_more() {
                self.doorbell.arm(&mut self.ring);
            }
            return None;
        }
        let id = OpId::from_bits(completion.user_data)?;
        if let Kind::Incoming(_) = self.operations.get_mut(id)?.kind {
            return self.complete_incoming(id, completion);
        }
        let result = match self.operations.remove(id)? {
            Operation { kind: Kind::Once(once), is_cancelled } => {
                self.complete_once(id, *once, is_cancelled, completion)
            }
            Operation { kind: Kind::Waiting(waiting), is_cancelled: false } => {
                self.complete_wait(id, waiting, completion)
            }
            _ => Ok(Some(Reply::Cancelled)),
        };
        Some(Event::last(id, result.transpose()?))
    }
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
        self.system.control(request, &mut Source::watch)
    }

    fn submit(&mut self, id: OpId, op: Op, label: Label) -> io::Result<()> {
        let waiting = |io, direction, send| Kind::Waiting(Box::new(Waiting { io, direction, send }));
        match op {
            Op::Accept { io, per_turn, .. } => self.start_incoming(id, Incoming::new(io, Wants::Connections, per_turn)),
            Op::Receive { io, per_turn, .. } if self.system.medium(io).is_some() => {
                self.start_incoming(id, Incoming::new(io, Wants::Bytes, per_turn))
            }
            Op::ReceiveFrom { io, per_turn, .. } => {
                self.start_incoming(id, Incoming::new(io, Wants::Datagrams, per_turn))
            }
            Op::Send { io, data, from, .. } => self.start(id, waiting(io, Direction::Write, Some((data, from)))),
            Op::Ready(io, direction) => self.start(id, waiting(io, direction, None)),
            Op::Connect { to, from, .. } => self.start_once(id, Once::connect(&to, from)?).map(|()| self.flush()),
            Op::File(FileOp::On(io, ref call)) => match FileCall::for_the_ring(self.system.file(io)?, call) {
                Some(call) if call.starts_at_once() => self.start_once(id, Once::File(call)).map(|()| self.flush()),
                Some(call) => self.start_once(id, Once::File(call)),
                None => self.system.submit(id, op, label),
            },
            op => self.system.submit(id, op, label),
        }
    }

    fn cancel(&mut self, id: OpId) {
        let Some(operation) = self.operations.get_mut(id) else { return self.system.cancel(id) };
        if mem::replace(&mut operation.is_cancelled, true) {
            return;
        }
        match operation.kind {
            // Submitted with its cancel, it would still take input that a duplicate of the descriptor is to get.
            Kind::Incoming(Incoming { ticket, .. }) if self.ring.withdraw(ticket) => {
                self.held_back.push(Completion::withdrawn(id.to_bits()));
            }
            _ => self.ring.interrupt(id.to_bits()),
        }
        if let Kind::Incoming(Incoming { io, .. }) = operation.kind {
            self.set_flooding(io, true);
        }
    }

    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        self.system.try_write(io, data)
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.turn = self.turn.wrapping_add(1);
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
        let Some(source) = self.system.remove(io) else { return };
        self.ring.close(source.fd);
        // The peer sees the close now, even if the loop goes on to block.
        self.flush();
    }

    fn recycle(&mut self, buffer: Vec<u8>) {
        let is_for_datagrams = buffer.capacity() >= DATAGRAM_SIZE;
        if is_for_datagrams { &mut self.datagram_buffers } else { &mut self.stream_buffers }.recycle(buffer);
    }

    fn prepare_wait(&mut self) -> io::Result<bool> {
        let has_completions = self.ring.rearm_signal()? || !self.batch.is_empty() || !self.held_back.is_empty();
        Ok(self.system.before_foreign_wait(has_completions))
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        let signal = self.ring.signal()?;
        _ = self.doorbell.foreign.set(signal.try_clone()?);
        signal.try_clone()
    }

    fn flush(&mut self) {
        // The next poll meets the same error, and reports it.
        _ = self.ring.enter(Some(Duration::ZERO));
    }
}

impl Drop for IoUring {
    /// Closing a ring does not wait for the kernel to stop using our memory, so this does.
    fn drop(&mut self) {
        self.operations.ids().into_iter().for_each(|id| self.cancel(id));
        self.flush();
        let began = self.now();
        while !self.operations.is_empty() {
            let Some(left) = PATIENCE.checked_sub(self.now() - began) else { break };
            if self.poll_phase(Wait::For(left)).is_err() {
                std::thread::sleep(REST_WITHOUT_MEMORY);
            }
            while self.next_event().is_some() {}
        }
        if !self.operations.is_empty() {
            mem::forget(mem::take(&mut self.operations));
            mem::forget(mem::replace(&mut self.datagram_layout, datagram_layout()));
            self.stream_buffers.leak();
            self.datagram_buffers.leak();
        }
    }
}
