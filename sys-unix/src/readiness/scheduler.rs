//! Serving ready sockets in turn.

use super::Poller;
use super::source::{Reader, Source, Wants, Writer};
use crate::{Medium, OpMap, PoolSizes, System, socket};
use phaseloop_core::scheduler::{
    Control, Direction, Endpoint, Event, IoId, Label, Op, OpId, PhaseScheduler, Reply, Wait,
};
use phaseloop_core::time::Instant;
use socket2::Socket;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::mem;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::task::Waker;
use std::time::Duration;

/// A [`PhaseScheduler`] on the poller `P`.
///
/// The system call that completes an operation is made only when the loop asks for its event. So all sockets share one
/// buffer, and nothing is read from a socket that an earlier callback has closed.
pub(super) struct ReadinessScheduler<P: Poller> {
    system: System<Source<P::Watched>>,
    poller: P,
    /// The socket of each operation.
    sockets: OpMap<IoId>,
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
    pub(super) fn new(sizes: PoolSizes) -> io::Result<Self> {
        let poller = P::new()?;
        Ok(Self {
            system: System::new(sizes, poller.doorbell(), move || super::scheduler::<P>(sizes)),
            poller,
            sockets: OpMap::default(),
            batch: VecDeque::new(),
            next_batch: Vec::new(),
            buffer: Vec::new(),
        })
    }

    fn adopt(&mut self, socket: Socket, medium: Medium) -> io::Result<IoId> {
        self.system.add(socket.into(), medium, |fd, medium, io| watch(&mut self.poller, fd, medium, io))
    }

    fn begin(&mut self, id: OpId, io: IoId, wait: impl FnOnce(&mut Source<P::Watched>)) -> io::Result<()> {
        let source = self.system.source(io)?;
        wait(source);
        list_if_ready(source, io, &mut self.next_batch);
        self.sockets.insert(id, io);
        Ok(())
    }

    fn connect(&mut self, id: OpId, to: &Endpoint, from: Option<SocketAddr>) -> io::Result<()> {
        let (socket, address) = socket::for_connecting(to, from)?;
        match socket::connect(&socket, &address) {
            Err(error) if address.is_unix() => Err(error),
            Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => {
                self.next_batch.push(Visit::Ended(Event::last(id, Err(error)).into()));
                Ok(())
            }
            _ => {
                let io = self.adopt(socket, socket::medium(to))?;
                self.begin(id, io, |source| source.writer = Some(Writer::Connect(id).into()))
            }
        }
    }

    fn read(&mut self, io: IoId, reader: Reader) -> Option<Event> {
        let source = self.system.source(io).ok()?;
        let (medium, buffer) = (source.medium, &mut self.buffer);
        let result = match reader.wants {
            Wants::Connections => source.accept()?.and_then(|socket| self.adopt(socket, medium)).map(Reply::Io),
            Wants::Bytes => source
                .receive(buffer)?
                .map(|count| if count == 0 { Reply::Done } else { Reply::Bytes(mem::take(buffer)) }),
            Wants::Datagrams => source.receive_from(buffer)?.map(|sender| Reply::Datagram(mem::take(buffer), sender)),
            Wants::Readiness => source.confirm(Direction::Read)?,
        };
        if let Ok(reply @ (Reply::Io(_) | Reply::Bytes(_) | Reply::Datagram(..))) = result {
            return Some(Event::more(reader.id, reply));
        }
        self.system.source(io).ok()?.reader = None;
        self.sockets.remove(reader.id);
        Some(Event::last(reader.id, result))
    }

    fn write(&mut self, io: IoId) -> Option<Event> {
        let source = self.system.source(io).ok()?;
        let mut writer = source.writer.take()?;
        let Some(result) = source.finish(&mut writer, Reply::Io(io)) else {
            source.writer = Some(writer);
            return None;
        };
        if result.is_err() && matches!(*writer, Writer::Connect(_)) {
            self.system.remove(io);
        }
        self.sockets.remove(writer.id());
        Some(Event::last(writer.id(), result))
    }

    fn has_visits(&self) -> bool {
        !(self.batch.is_empty() && self.next_batch.is_empty())
    }

    /// Waits once, lists the sockets that can go on, and says whether the poller reported any.
    #[inline]
    fn gather(&mut self, timeout: Option<Duration>) -> io::Result<bool> {
        let mut has_reported = false;
        self.poller.wait(timeout, |ready| {
            has_reported = true;
            if let Some(io) = self.system.id_at(ready.token)
                && let Ok(source) = self.system.source(io)
            {
                source.note(ready);
                list_if_ready(source, io, &mut self.next_batch);
            }
        })?;
        Ok(has_reported)
    }

    /// Takes the visit at the front of the batch one system call further.
    fn step(&mut self) -> Option<Event> {
        let Visit::Socket { io, reads, has_written } = self.batch.front_mut()? else {
            let Some(Visit::Ended(event)) = self.batch.pop_front() else { return None };
            return Some(*event);
        };
        let io = *io;
        if let Ok(source) = self.system.source(io) {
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

fn watch<P: Poller>(poller: &mut P, fd: OwnedFd, medium: Medium, io: IoId) -> io::Result<Source<P::Watched>> {
    poller.watch(fd, io.0.slot()).map(|watched| Source::new(watched, medium))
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
        self.system.control(request, &mut |fd, medium, io| watch(&mut self.poller, fd, medium, io))
    }

    fn submit(&mut self, id: OpId, op: Op, label: Label) -> io::Result<()> {
        let read = |wants, per_turn| move |source: &mut Source<_>| source.reader = Some(Reader { id, per_turn, wants });
        let write = |writer| move |source: &mut Source<_>| source.writer = Some(Box::new(writer));
        match op {
            Op::Accept { io, per_turn, .. } => self.begin(id, io, read(Wants::Connections, per_turn)),
            Op::Receive { io, per_turn, .. } if self.system.medium(io).is_some() => {
                self.begin(id, io, read(Wants::Bytes, per_turn))
            }
            Op::ReceiveFrom { io, per_turn, .. } => self.begin(id, io, read(Wants::Datagrams, per_turn)),
            Op::Ready(io, Direction::Read) => self.begin(id, io, read(Wants::Readiness, 1)),
            Op::Ready(io, Direction::Write) => self.begin(id, io, write(Writer::Readiness(id))),
            Op::Send { io, data, from, .. } => self.begin(id, io, write(Writer::Send { id, data, from })),
            Op::Connect { to, from, .. } => self.connect(id, &to, from),
            op => self.system.submit(id, op, label),
        }
    }

    fn cancel(&mut self, id: OpId) {
        let Some(io) = self.sockets.remove(id) else { return self.system.cancel(id) };
        if let Ok(source) = self.system.source(io) {
            source.reader.take_if(|reader| reader.id == id);
            if let Some(Writer::Connect(_)) = source.writer.take_if(|writer| writer.id() == id).as_deref() {
                self.system.remove(io);
            }
        }
        self.next_batch.push(Visit::Ended(Event::last(id, Ok(Reply::Cancelled)).into()));
    }

    fn try_write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        match self.system.source(io) {
            Ok(source) => source.write(data).unwrap_or_else(|| Err(io::ErrorKind::WouldBlock.into())),
            Err(_) => self.system.try_write(io, data),
        }
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        let timeout = self.system.before_wait(wait, self.has_visits());
        let waited = self.gather(timeout);
        if !self.next_batch.is_empty() {
            self.batch.extend(self.next_batch.drain(..));
        }
        self.system.after_wait();
        waited.map(drop)
    }

    fn prepare_wait(&mut self) -> io::Result<bool> {
        // Emptying the poller makes the next event an edge.
        let may_have_more = self.gather(Some(Duration::ZERO))?;
        Ok(self.system.before_foreign_wait(may_have_more || self.has_visits()))
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        self.poller.as_fd().try_clone_to_owned()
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
