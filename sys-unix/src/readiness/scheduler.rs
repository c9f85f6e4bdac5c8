//! Serving ready sockets in turn.

use super::Poller;
use super::source::{Reader, Source, Writer};
use crate::{PoolSizes, System, socket};
use phaseloop_core::scheduler::{Control, Event, IoId, Op, OpId, PhaseScheduler, Reply, Wait};
use phaseloop_core::time::Instant;
use rustc_hash::FxHashMap;
use socket2::Socket;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::task::Waker;
use std::{fmt, mem};

/// A [`PhaseScheduler`] on the poller `P`.
///
/// The system call that completes an operation is made only when the loop asks for its event. So all sockets share one
/// buffer, and nothing is read from a socket that an earlier callback has closed.
pub struct ReadinessScheduler<P: Poller> {
    system: System<Source<P::Watched>>,
    poller: P,
    /// The socket of each operation.
    sockets: FxHashMap<OpId, IoId>,
    batch: VecDeque<Visit>,
    /// What needs no waiting, but became so after the batch was fixed.
    next_batch: Vec<Visit>,
    buffer: Vec<u8>,
}

enum Visit {
    Socket { io: IoId, reads: u32, has_written: bool },
    Ended(Box<Event>),
}

impl<P: Poller> ReadinessScheduler<P> {
    /// A scheduler with a pool of its own.
    pub fn new(poller: P, sizes: PoolSizes) -> Self {
        Self {
            system: System::new(sizes, poller.doorbell()),
            poller,
            sockets: FxHashMap::default(),
            batch: VecDeque::new(),
            next_batch: Vec::new(),
            buffer: Vec::new(),
        }
    }

    fn adopt(&mut self, socket: Socket) -> io::Result<IoId> {
        self.system.add_socket(|io| watch(&mut self.poller, socket, io))
    }

    fn start(&mut self, id: OpId, io: IoId, wait: impl FnOnce(&mut Source<P::Watched>)) -> io::Result<()> {
        let source = self.system.socket(io)?;
        wait(source);
        list_if_ready(source, io, &mut self.next_batch);
        self.sockets.insert(id, io);
        Ok(())
    }

    fn connect(&mut self, id: OpId, address: SocketAddr) -> io::Result<()> {
        let socket = socket::tcp(&address)?;
        match socket.connect(&address.into()) {
            Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => {
                self.next_batch.push(Visit::Ended(Event::last(id, Err(error)).into()));
                Ok(())
            }
            _ => {
                let io = self.adopt(socket)?;
                self.start(id, io, |source| source.writer = Some(Writer::Connect(id).into()))
            }
        }
    }

    fn read(&mut self, io: IoId, reader: Reader) -> Option<Event> {
        let source = self.system.socket(io).ok()?;
        let result = if reader.accepts {
            source.accept()?.and_then(|socket| self.adopt(socket)).map(Reply::Io)
        } else {
            let received = source.receive(&mut self.buffer)?;
            received.map(|count| if count == 0 { Reply::Done } else { Reply::Bytes(mem::take(&mut self.buffer)) })
        };
        if let Ok(reply @ (Reply::Io(_) | Reply::Bytes(_))) = result {
            return Some(Event::more(reader.id, reply));
        }
        self.system.socket(io).ok()?.reader = None;
        self.sockets.remove(&reader.id);
        Some(Event::last(reader.id, result))
    }

    fn write(&mut self, io: IoId) -> Option<Event> {
        let source = self.system.socket(io).ok()?;
        let mut writer = source.writer.take()?;
        let Some(result) = source.finish(&mut writer, Reply::Io(io)) else {
            source.writer = Some(writer);
            return None;
        };
        if result.is_err() && matches!(*writer, Writer::Connect(_)) {
            self.system.remove(io);
        }
        self.sockets.remove(&writer.id());
        Some(Event::last(writer.id(), result))
    }

    /// Takes the visit at the front of the batch one system call further.
    fn step(&mut self) -> Option<Event> {
        let Visit::Socket { io, reads, has_written } = self.batch.front_mut()? else {
            let Some(Visit::Ended(event)) = self.batch.pop_front() else { return None };
            return Some(*event);
        };
        let io = *io;
        if let Ok(source) = self.system.socket(io) {
            if let Some(reader) = source.reader.filter(|reader| source.can_read() && *reads < reader.per_turn) {
                *reads += 1;
                return self.read(io, reader);
            }
            if source.can_write() && !mem::replace(has_written, true) {
                return self.write(io);
            }
            // A socket that has spent its budget gets no new edge, so it has to be remembered.
            source.is_listed = false;
            list_if_ready(source, io, &mut self.next_batch);
        }
        self.batch.pop_front();
        None
    }
}

fn watch<P: Poller>(poller: &mut P, socket: Socket, io: IoId) -> io::Result<Source<P::Watched>> {
    poller.watch(socket.into(), io.0.slot()).map(Source::new)
}

fn list_if_ready<W: std::os::fd::AsFd>(source: &mut Source<W>, io: IoId, list: &mut Vec<Visit>) {
    if (source.can_read() || source.can_write()) && !mem::replace(&mut source.is_listed, true) {
        list.push(Visit::Socket { io, reads: 0, has_written: false });
    }
}

impl<P: Poller> PhaseScheduler for ReadinessScheduler<P> {
    fn name(&self) -> &'static str {
        self.poller.name()
    }

    fn now(&self) -> Instant {
        self.system.now()
    }

    fn notifier(&self) -> Waker {
        self.system.notifier()
    }

    fn control(&mut self, request: Control<'_>) -> io::Result<Reply> {
        self.system.control(request, |socket, io| watch(&mut self.poller, socket, io))
    }

    fn submit(&mut self, id: OpId, op: Op) -> io::Result<()> {
        match op {
            Op::Accept { io, per_turn } | Op::Receive { io, per_turn } => {
                let reader = Reader { id, per_turn, accepts: matches!(op, Op::Accept { .. }) };
                self.start(id, io, |source| source.reader = Some(reader))
            }
            Op::Send { io, data, from } => {
                self.start(id, io, |source| source.writer = Some(Writer::Send { id, data, from }.into()))
            }
            Op::Connect(address) => self.connect(id, address),
            op => self.system.submit(id, op),
        }
    }

    fn cancel(&mut self, id: OpId) {
        let Some(io) = self.sockets.remove(&id) else { return self.system.cancel(id) };
        if let Ok(source) = self.system.socket(io) {
            source.reader.take_if(|reader| reader.id == id);
            if let Some(Writer::Connect(_)) = source.writer.take_if(|writer| writer.id() == id).as_deref() {
                self.system.remove(io);
            }
        }
        self.next_batch.push(Visit::Ended(Event::last(id, Ok(Reply::Cancelled)).into()));
    }

    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        self.system.socket(io)?.write(data).unwrap_or_else(|| Err(io::ErrorKind::WouldBlock.into()))
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        let timeout = self.system.before_wait(wait, !(self.batch.is_empty() && self.next_batch.is_empty()));
        let waited = self.poller.wait(timeout, |ready| {
            if let Some(io) = self.system.id_at(ready.token)
                && let Ok(source) = self.system.socket(io)
            {
                source.note(ready);
                list_if_ready(source, io, &mut self.next_batch);
            }
        });
        self.batch.extend(self.next_batch.drain(..));
        self.system.after_wait();
        waited
    }

    fn next_event(&mut self) -> Option<Event> {
        while !self.batch.is_empty() {
            if let Some(event) = self.step() {
                return Some(event);
            }
        }
        self.system.next_event()
    }

    fn close(&mut self, io: IoId) {
        self.system.remove(io);
    }

    fn recycle(&mut self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.buffer = buffer;
    }
}

impl<P: Poller> fmt::Debug for ReadinessScheduler<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadinessScheduler").field("name", &self.name()).finish_non_exhaustive()
    }
}
