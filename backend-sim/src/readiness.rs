//! Operations that wait for a socket.

use crate::pool::Finished;
use crate::schedule::{Kind, Subject};
use crate::world::{Body, World};
use phaseloop_core::internal::Key;
use phaseloop_core::scheduler::{Event, IoId, OpId, Reply};
use std::io::{self, IoSlice};

/// The most that one receive delivers.
const CHUNK_SIZE: usize = 64 * 1024;

pub(crate) struct Armed {
    pub(crate) socket: Key,
    pub(crate) wants: Wants,
    pub(crate) per_turn: u32,
}

pub(crate) enum Wants {
    Connections,
    Bytes,
    Datagrams,
    Connected,
    /// To send what follows this much of the data.
    Room(Vec<u8>, usize),
}

/// An operation's place in a batch, and how many more events it may have there.
pub(crate) struct Visit(pub(crate) OpId, u32);

impl World {
    pub(crate) fn is_ready(&self, armed: &Armed) -> bool {
        match (self.objects.get(armed.socket).map(|object| &object.body), &armed.wants) {
            (Some(Body::Listener(listener)), _) => !listener.waiting.is_empty(),
            (Some(Body::Udp(udp)), _) => udp.is_readable(),
            (Some(Body::Stream(stream)), Wants::Connected) => stream.is_answered(),
            (Some(Body::Stream(stream)), Wants::Room(..)) => self.is_writable(stream),
            (Some(Body::Stream(stream)), _) => stream.is_readable(),
            _ => true,
        }
    }

    fn subject_of(&self, socket: Key) -> Subject {
        match self.objects.get(socket).map(|object| &object.body) {
            Some(Body::Listener(listener)) => listener.subject.clone(),
            Some(Body::Udp(udp)) => udp.subject.clone(),
            Some(Body::Stream(stream)) => stream.subject.clone(),
            _ => Subject::default(),
        }
    }

    /// The operations that can go on. Sockets come in any order, and each reads before it writes.
    pub(crate) fn gather(&mut self, owner: Key) -> Vec<Visit> {
        let ready = self.loops[owner.slot()].armed.iter().filter(|(_, armed)| self.is_ready(armed));
        let mut ready = Vec::from_iter(ready.map(|(&id, armed)| {
            let news = self.objects.get(armed.socket).map_or(0, |object| object.news);
            (news, armed.socket.to_bits(), matches!(armed.wants, Wants::Room(..)), armed.socket, id, armed.per_turn)
        }));
        ready.sort_unstable_by_key(|&(news, socket, writes, ..)| (news, socket, writes));
        let mut sockets = Vec::from_iter(ready.chunk_by(|first, second| first.3 == second.3));
        for place in 0..sockets.len() {
            let subject = self.subject_of(sockets[place][0].3);
            let served = place + self.chooser.number(Kind::Order, &subject, sockets.len() - place);
            sockets.swap(place, served);
        }
        sockets.concat().into_iter().map(|(.., id, per_turn)| Visit(id, per_turn)).collect()
    }

    /// The next event of a visit, unless that is over.
    pub(crate) fn visit(&mut self, owner: Key, Visit(id, left): &mut Visit) -> Option<Event> {
        *left = left.checked_sub(1)?;
        self.loops[owner.slot()].armed.get(id).filter(|armed| self.is_ready(armed))?;
        let mut armed = self.loops[owner.slot()].armed.remove(id)?;
        let (socket, subject) = (armed.socket, self.subject_of(armed.socket));
        let (verb, result) = match &mut armed.wants {
            Wants::Connections => ("accepted", self.accept(socket).map(|stream| Reply::Io(IoId(stream)))),
            Wants::Bytes => ("received", self.read(socket, CHUNK_SIZE)),
            Wants::Datagrams => ("received", self.udp(socket).and_then(|udp| udp.take())),
            Wants::Connected => ("connected", self.finish_connect(socket).map(|()| Reply::Io(IoId(socket)))),
            Wants::Room(data, from) => {
                let sent = self.write(socket, &[IoSlice::new(&data[*from..])]);
                ("sent", sent.map(|count| Reply::Sent { data: std::mem::take(data), count }))
            }
        };
        self.chooser.deliver(&subject, verb);
        match (result, &armed.wants) {
            (Ok(Reply::Done), _) => Some(Event::last(*id, Ok(Reply::Done))),
            (Ok(reply), Wants::Connections | Wants::Bytes | Wants::Datagrams) => {
                // As in libuv, a short read is the last of its turn.
                *left *= u32::from(!matches!(&reply, Reply::Bytes(bytes) if bytes.len() < CHUNK_SIZE));
                self.loops[owner.slot()].armed.insert(*id, armed);
                Some(Event::more(*id, reply))
            }
            (result, _) => Some(Event::last(*id, result)),
        }
    }

    pub(crate) fn arm(&mut self, owner: Key, id: OpId, socket: Key, wants: Wants, per_turn: u32) -> io::Result<()> {
        self.objects.get(socket).ok_or_else(|| crate::errno(libc::EBADF))?;
        self.loops[owner.slot()].armed.insert(id, Armed { socket, wants, per_turn });
        Ok(())
    }

    pub(crate) fn cancel(&mut self, owner: Key, id: OpId) {
        let Some(armed) = self.loops[owner.slot()].armed.remove(&id) else { return self.withdraw_call(owner, id) };
        if let Wants::Connected = armed.wants {
            self.close(armed.socket);
        }
        self.report(owner, Finished::with(id, Reply::Cancelled, Subject::default()));
    }
}
