//! UDP. The datagrams of one sender keep their order.

use super::{Options, Protocol, as_seen_by, or_loopback, route};
use crate::schedule::{Kind, Subject};
use crate::world::{Action, Body, World};
use crate::{codes, errno};
use phaseloop_scheduler::BindOptions;
use phaseloop_scheduler::internal::Key;
use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

const LARGEST_DATAGRAM: usize = 65_507;
const BUFFER: usize = 208 << 10;

/// What Linux charges a socket's buffer for a datagram besides its data, roughly.
const OVERHEAD: usize = 768;

pub(crate) struct Udp {
    pub(super) local: SocketAddr,
    pub(crate) peer: Option<SocketAddr>,
    pub(super) options: Options,
    pub(crate) subject: Subject,
    inbox: VecDeque<(Vec<u8>, SocketAddr)>,
    queued: usize,
    sent_until: u64,
    was_refused: bool,
}

pub(crate) struct Datagram {
    sender: Key,
    from: SocketAddr,
    to: SocketAddr,
    data: Vec<u8>,
}

impl Udp {
    pub(crate) fn is_readable(&self) -> bool {
        self.was_refused || !self.inbox.is_empty()
    }

    pub(crate) fn take(&mut self) -> io::Result<(Vec<u8>, SocketAddr)> {
        self.take_refusal()?;
        let (data, sender) = self.inbox.pop_front().ok_or_else(|| errno(codes::EAGAIN))?;
        self.queued -= data.len() + OVERHEAD;
        Ok((data, sender))
    }

    fn take_refusal(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.was_refused) { Err(errno(codes::ECONNREFUSED)) } else { Ok(()) }
    }
}

impl World {
    pub(crate) fn bind_udp(&mut self, owner: Key, address: SocketAddr, options: &BindOptions) -> io::Result<Key> {
        let local = self.network.bind(self.objects.next_key(), Protocol::Udp, address, options)?;
        let (options, subject) =
            (Options::with_buffers(BUFFER), self.chooser.cause("udp", None, format_args!("UDP socket {local}")));
        let (peer, inbox, queued, sent_until, was_refused) = Default::default();
        Ok(self.add(
            owner,
            Body::Udp(Box::new(Udp { local, peer, options, subject, inbox, queued, sent_until, was_refused })),
        ))
    }

    pub(crate) fn send_datagram(&mut self, sender: Key, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        let udp = self.udp(sender)?;
        if data.len() > usize::from(u16::MAX) {
            return Err(errno(codes::EMSGSIZE));
        }
        let to = to.or(udp.peer).ok_or_else(|| errno(codes::EDESTADDRREQ))?;
        if to.port() == 0 || to.is_ipv6() && udp.local.is_ipv4() {
            return Err(errno(codes::EINVAL));
        } else if data.len() > LARGEST_DATAGRAM {
            return Err(errno(codes::EMSGSIZE));
        } else if is_broadcast(to.ip()) && !udp.options.broadcast {
            return Err(errno(codes::EACCES));
        }
        udp.take_refusal()?;
        let (subject, from, sent_until) = (udp.subject.clone(), or_loopback(udp.local, to), udp.sent_until);
        if !self.chooser.happens(Kind::Loss, &subject) {
            let arrival = self.clock.after(self.chooser.latency(&subject, data)).max(sent_until);
            self.udp(sender)?.sent_until = arrival;
            self.plan(arrival, Action::Datagram(Datagram { sender, from, to: or_loopback(to, to), data: data.into() }));
        }
        Ok(())
    }

    pub(crate) fn receive_datagram(&mut self, Datagram { sender, from, to, data }: Datagram) {
        if self.network.partitions.contains(&route(from.ip(), to.ip())) {
            return;
        }
        let mut receivers = self.network.bound_to(Protocol::Udp, to);
        let hears = |udp: &mut Udp| {
            udp.peer.is_none_or(|peer| as_seen_by(from, peer) == from)
                && (!to.ip().is_multicast()
                    || [None, Some(from.ip())].iter().any(|&source| udp.options.groups.contains(&(to.ip(), source))))
        };
        receivers.retain(|&receiver| self.udp(receiver).is_ok_and(hears));
        if !to.ip().is_multicast() && !is_broadcast(to.ip()) {
            receivers = Vec::from_iter(receivers.get(usize::from(from.port()) % receivers.len().max(1)).copied());
            if let (true, Ok(udp)) = (receivers.is_empty(), self.udp(sender)) {
                udp.was_refused = udp.peer.is_some();
            }
        }
        for receiver in receivers {
            if let Some(udp) = self.udp(receiver).ok().filter(|udp| udp.queued < udp.options.receive_buffer) {
                udp.queued += data.len() + OVERHEAD;
                udp.inbox.push_back((data.clone(), as_seen_by(udp.local, from)));
                self.has_news(receiver);
            }
        }
    }
}

fn is_broadcast(ip: IpAddr) -> bool {
    ip == Ipv4Addr::BROADCAST || ip == Ipv4Addr::new(127, 255, 255, 255)
}
