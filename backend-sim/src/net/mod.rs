//! The network. Any address can be bound, and none leads out of the world.

mod listener;
mod stream;
mod udp;

pub(crate) use listener::Listener;
pub(crate) use stream::{Packet, Stream};
pub(crate) use udp::{Datagram, Udp};

use crate::hosts::Hosts;
use crate::world::{Body, World};
use crate::{codes, errno};
use phaseloop_scheduler::BindOptions;
use phaseloop_scheduler::Signal;
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{Endpoint, SocketOption, SocketQuery};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::RangeInclusive;

const FREE_PORTS: RangeInclusive<u16> = 32768..=60999;

/// The two hosts of a packet, the lesser first.
pub(crate) type Route = [IpAddr; 2];

#[derive(Default)]
pub(crate) struct Network {
    bindings: Vec<Binding>,
    ports_issued: usize,
    pub(crate) hosts: Hosts,
    pub(crate) partitions: Vec<Route>,
    /// What a partition has stopped, in order.
    held: Vec<Packet>,
    /// Each queue of signals, with a signal that it catches.
    pub(crate) catchers: Vec<(Key, Signal)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Protocol {
    Tcp,
    Udp,
}

struct Binding {
    socket: Key,
    protocol: Protocol,
    address: SocketAddr,
    only_v6: bool,
    is_shared: bool,
}

impl Binding {
    fn covers(&self, ip: IpAddr) -> bool {
        let (own, ip) = (self.address.ip().to_canonical(), ip.to_canonical());
        own == ip || own.is_unspecified() && (own.is_ipv6() == ip.is_ipv6() || own.is_ipv6() && !self.only_v6)
    }
}

impl Network {
    fn bind(
        &mut self,
        socket: Key,
        protocol: Protocol,
        address: SocketAddr,
        options: &BindOptions,
    ) -> io::Result<SocketAddr> {
        if options.only_v6 && address.ip().to_canonical() != address.ip() {
            return Err(errno(codes::EINVAL));
        }
        let is_shared = options.reuse_port || protocol == Protocol::Udp && options.reuse_address == Some(true);
        let address = if address.port() == 0 { self.free_address(address.ip())? } else { address };
        let new = Binding { socket, protocol, address, only_v6: options.only_v6, is_shared };
        let clashes = |old: &Binding| {
            (old.protocol, old.address.port()) == (protocol, address.port())
                && (old.covers(address.ip()) || new.covers(old.address.ip()))
                && !(old.is_shared && is_shared)
        };
        if self.bindings.iter().any(clashes) {
            return Err(errno(codes::EADDRINUSE));
        }
        self.bindings.push(new);
        Ok(address)
    }

    fn free_address(&mut self, ip: IpAddr) -> io::Result<SocketAddr> {
        let mut ports = FREE_PORTS.cycle().skip(self.ports_issued % FREE_PORTS.len()).take(FREE_PORTS.len());
        let is_free = |port: &u16| {
            self.ports_issued += 1;
            self.bindings.iter().all(|binding| binding.address.port() != *port)
        };
        ports.find(is_free).map(|port| SocketAddr::new(ip, port)).ok_or_else(|| errno(codes::EADDRINUSE))
    }

    fn bound_to(&self, protocol: Protocol, to: SocketAddr) -> Vec<Key> {
        let serves = |it: &&Binding| (it.protocol, it.address.port()) == (protocol, to.port()) && it.covers(to.ip());
        self.bindings.iter().filter(serves).map(|binding| binding.socket).collect()
    }

    pub(crate) fn forget(&mut self, socket: Key) {
        self.bindings.retain(|binding| binding.socket != socket);
        self.catchers.retain(|&(catcher, _)| catcher != socket);
    }
}

pub(crate) fn route(first: IpAddr, second: IpAddr) -> Route {
    let (first, second) = (first.to_canonical(), second.to_canonical());
    [first.min(second), first.max(second)]
}

/// An address that names no host stands for this one.
fn or_loopback(mut address: SocketAddr, family_of: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        let is_v4 = family_of.ip().to_canonical().is_ipv4();
        address.set_ip(if is_v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

/// An address as a socket that is bound to `own` sees it.
fn as_seen_by(own: SocketAddr, address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(ip) if own.is_ipv6() => SocketAddr::new(ip.to_ipv6_mapped().into(), address.port()),
        ip => SocketAddr::new(ip, address.port()),
    }
}

/// A socket's settings.
#[derive(Clone)]
pub(crate) struct Options {
    no_delay: bool,
    ttl: u8,
    broadcast: bool,
    resets_on_close: bool,
    receive_buffer: usize,
    send_buffer: usize,
    /// Each with the one sender that it was joined for, if not for all.
    groups: Vec<(IpAddr, Option<IpAddr>)>,
}

impl Options {
    fn with_buffers(bytes: usize) -> Self {
        let (no_delay, broadcast, resets_on_close, groups) = Default::default();
        Self { no_delay, ttl: 64, broadcast, resets_on_close, receive_buffer: bytes, send_buffer: bytes, groups }
    }

    pub(crate) fn set(&mut self, option: SocketOption) -> io::Result<()> {
        let checked = |bytes: usize| i32::try_from(bytes).map(|_| bytes.max(1024)).map_err(|_| errno(codes::EINVAL));
        match option {
            SocketOption::NoDelay(is_set) => self.no_delay = is_set,
            SocketOption::Ttl(hops) => self.ttl = hops,
            SocketOption::Broadcast(is_allowed) => self.broadcast = is_allowed,
            SocketOption::ResetOnClose => self.resets_on_close = true,
            SocketOption::ReceiveBuffer(bytes) => self.receive_buffer = checked(bytes)?,
            SocketOption::SendBuffer(bytes) => self.send_buffer = checked(bytes)?,
            SocketOption::JoinV4(group, _) => self.groups.push((group.into(), None)),
            SocketOption::JoinV6(group, _) => self.groups.push((group.into(), None)),
            SocketOption::LeaveV4(group, _) => self.leave(|(joined, _)| joined == group)?,
            SocketOption::LeaveV6(group, _) => self.leave(|(joined, _)| joined == group)?,
            SocketOption::JoinSourceV4(source, group, _) => self.groups.push((group.into(), Some(source.into()))),
            SocketOption::JoinSourceV6(source, group, _) => self.groups.push((group.into(), Some(source.into()))),
            SocketOption::LeaveSourceV4(source, group, _) => {
                self.leave(|joined| joined == (group.into(), Some(source.into())))?
            }
            SocketOption::LeaveSourceV6(source, group, _) => {
                self.leave(|joined| joined == (group.into(), Some(source.into())))?
            }
            _ => {}
        }
        Ok(())
    }

    fn leave(&mut self, is_left: impl Fn((IpAddr, Option<IpAddr>)) -> bool) -> io::Result<()> {
        self.groups
            .extract_if(.., |joined| is_left(*joined))
            .last()
            .map(drop)
            .ok_or_else(|| errno(codes::EADDRNOTAVAIL))
    }

    pub(crate) fn get(&self, query: SocketQuery) -> io::Result<u64> {
        Ok(match query {
            SocketQuery::NoDelay => self.no_delay.into(),
            SocketQuery::Ttl => self.ttl.into(),
            SocketQuery::Broadcast => self.broadcast.into(),
            SocketQuery::ReceiveBuffer => self.receive_buffer as u64,
            SocketQuery::SendBuffer => self.send_buffer as u64,
            _ => return Err(errno(codes::ENOPROTOOPT)),
        })
    }
}

impl World {
    /// A socket's settings, its address, and its peer's if it has one.
    pub(crate) fn socket(&mut self, key: Key) -> io::Result<(&mut Options, Endpoint, Option<Endpoint>)> {
        match self.objects.get_mut(key).map(|object| &mut object.body) {
            Some(Body::Stream(it)) => Ok((&mut it.options, it.local.clone(), Some(it.remote.clone()))),
            Some(Body::Listener(it)) => Ok((&mut it.options, it.local.clone(), None)),
            Some(Body::Udp(it)) => Ok((&mut it.options, Endpoint::Ip(it.local), it.peer.map(Endpoint::Ip))),
            _ => Err(errno(codes::ENOTSOCK)),
        }
    }

    pub(crate) fn heal(&mut self, healed: Route) {
        self.network.partitions.retain(|&route| route != healed);
        std::mem::take(&mut self.network.held).into_iter().for_each(|packet| self.receive(packet));
    }
}
