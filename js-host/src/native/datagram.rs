//! UDP sockets.

use super::convert::{OrThrow, or_throw};
use super::sockets::{Address, Binding};
use super::{Exports, Failure, Handle, Js, Text};
use crate::callback::Callback;
use crate::engine::Bytes;
use phaseloop::net::UdpSocket;
use rquickjs::{Null, Result};
use std::io;
use std::net::{IpAddr, Ipv4Addr};

type Socket = Handle<UdpSocket>;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("bindUdp", bind)?;
    exports.add("connectUdp", |socket: Socket, peer: Option<Address>| {
        OrThrow(peer.map_or_else(|| socket.disconnect(), |Address(peer)| socket.connect(peer)))
    })?;
    exports.add("udpAddress", |socket: Socket, of_peer| {
        OrThrow(if of_peer { socket.peer_addr() } else { socket.local_addr() })
    })?;
    exports.add("sendDatagram", |socket: Socket, data: Bytes<'_>, to: Option<Address>, done: Callback| {
        let request = data.with(|data| to.map_or_else(|| socket.send(data), |Address(to)| socket.send_to(data, to)));
        done.after("SendWrap", request);
    })?;
    exports.add("unsentDatagramBytes", |socket: Socket| socket.unsent())?;
    exports.add("refUdp", |socket: Socket, referenced| socket.set_ref(referenced))?;
    exports.add("closeUdp", |socket: Socket| socket.close())?;
    exports.add("udpBufferSize", |socket: Socket, of_sending| {
        OrThrow(if of_sending { socket.send_buffer_size() } else { socket.recv_buffer_size() })
    })?;
    exports.add("setUdpOption", |socket: Socket, name: String, value| OrThrow(set_option(&socket, &name, value)))?;
    exports.add("setMembership", |socket: Socket, Text(group), interface: Option<Text>, joins| {
        OrThrow(set_membership(&socket, &group, interface.as_ref().map(|Text(text)| &**text), joins))
    })?;
    exports.add("setMulticastInterface", |socket: Socket, Text(interface)| {
        or_throw(|| match interface.parse() {
            Ok(address) => socket.set_multicast_interface_v4(address),
            Err(_) => socket.set_multicast_interface_v6(interface_index(&interface)?),
        })
    })
}

fn bind(Address(address): Address, Binding(options): Binding, received: Callback) -> OrThrow<Socket> {
    or_throw(|| {
        let socket = UdpSocket::bind_with(address, &options)?;
        socket.on_message(move |_, message| match message {
            Ok((data, sender)) => received.call((Null, Js(data), Js(sender))),
            Err(error) => received.call((Failure(error),)),
        });
        Ok(Handle::new(socket))
    })
}

fn set_option(socket: &UdpSocket, name: &str, value: f64) -> io::Result<()> {
    let hops = || u8::try_from(value as i64).map_err(invalid);
    match name {
        "setBroadcast" => socket.set_broadcast(value != 0.0),
        "setMulticastLoopback" => socket.set_multicast_loop(value != 0.0),
        "setMulticastTTL" => socket.set_multicast_ttl(hops()?),
        "setTTL" => socket.set_ttl(hops()?),
        "setRecvBufferSize" => socket.set_recv_buffer_size(value as usize),
        _ => socket.set_send_buffer_size(value as usize),
    }
}

fn set_membership(socket: &UdpSocket, group: &str, interface: Option<&str>, joins: bool) -> io::Result<()> {
    match group.parse().map_err(invalid)? {
        IpAddr::V4(group) => {
            let interface = interface.map_or(Ok(Ipv4Addr::UNSPECIFIED), str::parse).map_err(invalid)?;
            if joins { socket.join_multicast_v4(group, interface) } else { socket.leave_multicast_v4(group, interface) }
        }
        IpAddr::V6(group) => {
            let interface = interface.map_or(Ok(0), interface_index)?;
            if joins { socket.join_multicast_v6(group, interface) } else { socket.leave_multicast_v6(group, interface) }
        }
    }
}

/// An IPv6 interface is named by the scope of an address, as in `::%eth0`.
fn interface_index(address: &str) -> io::Result<u32> {
    match address.split_once('%') {
        Some((_, scope)) => scope.parse().or_else(|_| Ok(nix::net::if_::if_nametoindex(scope)?)),
        None => address.parse::<std::net::Ipv6Addr>().map(|_| 0).map_err(invalid),
    }
}

fn invalid<E>(_: E) -> io::Error {
    nix::errno::Errno::EINVAL.into()
}
