//! One end of a connection, and the packets between two.

use super::{Options, Route, route};
use crate::schedule::{Kind, Subject};
use crate::world::{Action, Body, World};
use crate::{codes, errno};
use phaseloop_scheduler::Endpoint;
use phaseloop_scheduler::internal::Key;
use std::collections::VecDeque;
use std::io::{self, IoSlice};

/// Each end has one of these, so a writer gets about as far ahead as on Linux.
pub(super) const TCP_BUFFER: usize = 1280 << 10;
pub(super) const UNIX_BUFFER: usize = 104 << 10;

const MOST_CUTS: usize = 3;

pub(crate) struct Stream {
    pub(super) local: Endpoint,
    pub(super) remote: Endpoint,
    pub(super) options: Options,
    pub(super) peer: Option<Key>,
    pub(crate) subject: Subject,
    inbox: VecDeque<u8>,
    /// The counts of `taken` at which a read has to stop.
    cuts: VecDeque<u64>,
    taken: u64,
    /// What is on its way here.
    in_flight: usize,
    /// When its latest packet arrives, which the next may not overtake.
    sent_until: u64,
    is_connecting: bool,
    is_accepted: bool,
    peer_has_ended: bool,
    has_ended: bool,
    error: Option<i32>,
}

pub(crate) struct Packet {
    from: Key,
    to: Option<Key>,
    /// `None` on a Unix socket.
    route: Option<Route>,
    segment: Segment,
}

pub(super) enum Segment {
    Connect { is_refused: bool },
    Accepted,
    Data { bytes: Vec<u8>, is_cut: bool },
    End,
    Reset,
}

impl Stream {
    pub(super) fn new([local, remote]: [Endpoint; 2], options: Options, subject: Subject) -> Box<Self> {
        let (peer, inbox, cuts, taken, in_flight, sent_until, is_accepted, peer_has_ended, has_ended, error) =
            Default::default();
        Box::new(Self {
            local,
            remote,
            options,
            peer,
            subject,
            inbox,
            cuts,
            taken,
            in_flight,
            sent_until,
            is_connecting: false,
            is_accepted,
            peer_has_ended,
            has_ended,
            error,
        })
    }

    fn route(&self) -> Option<Route> {
        let (Endpoint::Ip(local), Endpoint::Ip(remote)) = (&self.local, &self.remote) else { return None };
        Some(route(local.ip(), remote.ip()))
    }

    pub(super) fn connecting(mut self: Box<Self>) -> Box<Self> {
        self.is_connecting = true;
        self
    }

    pub(super) fn finish_connect(&mut self) -> io::Result<()> {
        self.is_connecting = false;
        self.error.filter(|_| !self.is_accepted).map_or(Ok(()), |code| Err(errno(code)))
    }

    pub(crate) fn is_readable(&self) -> bool {
        !self.inbox.is_empty() || self.peer_has_ended || self.error.is_some()
    }

    pub(crate) fn unread(&self) -> usize {
        self.inbox.len()
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.error {
            _ if !self.inbox.is_empty() => {}
            _ if self.peer_has_ended => return Ok(0),
            error => return Err(errno(error.unwrap_or(codes::EAGAIN))),
        }
        let until_cut = self.cuts.front().map_or(usize::MAX, |cut| (cut - self.taken) as usize);
        let count = buffer.len().min(until_cut).min(self.inbox.len());
        io::Read::read_exact(&mut self.inbox, &mut buffer[..count])?;
        self.taken += count as u64;
        if self.cuts.front() == Some(&self.taken) {
            self.cuts.pop_front();
        }
        Ok(count)
    }
}

impl World {
    /// How many more bytes a stream takes, and how many it would if none were on their way.
    fn room(&self, stream: &Stream) -> (usize, usize) {
        let Some(Body::Stream(peer)) = stream.peer.and_then(|peer| self.objects.get(peer)).map(|peer| &peer.body)
        else {
            return (stream.options.send_buffer, stream.options.send_buffer);
        };
        let capacity = stream.options.send_buffer + peer.options.receive_buffer;
        (capacity.saturating_sub(peer.in_flight + peer.inbox.len()), capacity)
    }

    pub(crate) fn is_writable(&self, stream: &Stream) -> bool {
        let (room, capacity) = self.room(stream);
        stream.error.is_some() || if stream.is_connecting { stream.is_accepted } else { room >= capacity / 3 }
    }

    pub(crate) fn write(&mut self, key: Key, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let Some(Body::Stream(stream)) = self.objects.get(key).map(|object| &object.body) else {
            return Err(errno(codes::EBADF));
        };
        let (wanted, (room, _)) = (data.iter().map(|slice| slice.len()).sum::<usize>(), self.room(stream));
        let (subject, peer, is_tcp) = (stream.subject.clone(), stream.peer, stream.route().is_some());
        if let Some(code) = stream.error {
            return Err(errno(code));
        } else if stream.has_ended || !is_tcp && peer.is_none_or(|peer| self.objects.get(peer).is_none()) {
            return Err(errno(codes::EPIPE));
        } else if wanted == 0 {
            return Ok(0);
        } else if room == 0 {
            return Err(io::ErrorKind::WouldBlock.into());
        } else if is_tcp && self.chooser.happens(Kind::Reset, &subject) {
            self.send(key, Segment::Reset);
            self.break_stream(key, codes::ECONNRESET);
            return Err(errno(codes::ECONNRESET));
        }
        let count = Some(self.chooser.number(Kind::ShortWrite, &subject, wanted.min(room))).filter(|&short| short > 0);
        let count = count.unwrap_or(wanted.min(room));
        let mut bytes = Vec::with_capacity(count);
        data.iter().for_each(|slice| bytes.extend_from_slice(&slice[..slice.len().min(count - bytes.len())]));
        peer.and_then(|peer| self.stream(peer).ok()).into_iter().for_each(|peer| peer.in_flight += count);
        for _ in 0..MOST_CUTS {
            let cut @ 1.. = self.chooser.number(Kind::Cut, &subject, bytes.len()) else { break };
            let rest = bytes.split_off(cut);
            self.send(key, Segment::Data { bytes: std::mem::replace(&mut bytes, rest), is_cut: true });
        }
        self.send(key, Segment::Data { bytes, is_cut: false });
        Ok(count)
    }

    pub(crate) fn shut_down(&mut self, key: Key) -> io::Result<()> {
        let Ok(stream) = self.stream(key) else { return Ok(()) };
        if let Some(code) = stream.error.filter(|_| stream.route().is_some()) {
            return Err(errno(code));
        } else if !std::mem::replace(&mut stream.has_ended, true) {
            self.send(key, Segment::End);
        }
        Ok(())
    }

    pub(crate) fn close_stream(&mut self, key: Key, mut stream: Stream) {
        if stream.options.resets_on_close || !stream.inbox.is_empty() {
            self.send_from(key, &mut stream, Segment::Reset);
        } else if !stream.has_ended {
            self.send_from(key, &mut stream, Segment::End);
        }
    }

    pub(crate) fn reset_connections(&mut self) {
        let is_tcp = |body: &Body| matches!(body, Body::Stream(stream) if stream.route().is_some());
        let streams = self.objects.slots().filter(|(_, object)| is_tcp(&object.body));
        let streams = Vec::from_iter(streams.filter_map(|(slot, _)| self.objects.key_at(slot)));
        streams.into_iter().for_each(|stream| self.break_stream(stream, codes::ECONNRESET));
    }

    pub(super) fn break_stream(&mut self, key: Key, code: i32) {
        self.stream(key)
            .into_iter()
            .for_each(|it| _ = it.error.get_or_insert(if it.peer_has_ended { codes::EPIPE } else { code }));
        self.has_news(key);
    }

    pub(super) fn send(&mut self, key: Key, segment: Segment) {
        let Some(object) = self.objects.get_mut(key) else { return };
        let mut body = std::mem::replace(&mut object.body, Body::Standard(0));
        if let Body::Stream(stream) = &mut body {
            self.send_from(key, stream, segment);
        }
        self.objects[key.slot()].body = body;
    }

    /// Only TCP takes time. What is written to a Unix socket is there at once.
    fn send_from(&mut self, key: Key, stream: &mut Stream, segment: Segment) {
        let route = stream.route();
        let bytes = if let Segment::Data { bytes, .. } = &segment { &bytes[..] } else { &[] };
        let latency = route.map_or(0, |_| self.chooser.latency(&stream.subject, bytes));
        stream.sent_until = stream.sent_until.max(self.clock.after(latency));
        self.plan(stream.sent_until, Action::Packet(Packet { from: key, to: stream.peer, route, segment }));
    }

    pub(crate) fn receive(&mut self, packet: Packet) {
        if packet.route.is_some_and(|route| self.network.partitions.contains(&route)) {
            return self.network.held.push(packet);
        }
        let Packet { from, to, segment, .. } = packet;
        match (segment, to.and_then(|to| Some((to, self.stream(to).ok()?)))) {
            (Segment::Connect { is_refused }, _) => drop(self.answer(from, is_refused)),
            (Segment::Data { .. } | Segment::Accepted, None) => self.break_stream(from, codes::ECONNRESET),
            (Segment::Reset, Some((to, _))) => self.break_stream(to, codes::ECONNRESET),
            (_, None | Some((_, Stream { error: Some(_), .. }))) => {}
            (segment, Some((to, stream))) => {
                match segment {
                    Segment::Data { bytes, is_cut } => {
                        stream.in_flight -= bytes.len();
                        stream.inbox.extend(&bytes);
                        stream.cuts.extend(is_cut.then_some(stream.taken + stream.inbox.len() as u64));
                    }
                    Segment::Accepted => stream.is_accepted = true,
                    _ => stream.peer_has_ended = true,
                }
                self.has_news(to);
            }
        }
    }
}
