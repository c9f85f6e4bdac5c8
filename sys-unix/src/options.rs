//! Socket options.

use crate::invalid;
use phaseloop_scheduler::{SocketOption, SocketQuery, unsupported};
use socket2::{SockAddr, SockRef, TcpKeepalive};
use std::io;
use std::net::{Ipv6Addr, SocketAddr};
use std::os::fd::AsRawFd;
use std::time::Duration;

pub(crate) fn set(socket: SockRef<'_>, option: SocketOption) -> io::Result<()> {
    let is_v6 = || socket.local_addr().map(|address| address.is_ipv6());
    match option {
        SocketOption::NoDelay(on) => socket.set_tcp_nodelay(on),
        SocketOption::KeepAlive(None) => socket.set_keepalive(false),
        SocketOption::KeepAlive(Some(idle)) => {
            fit(idle.as_secs(), "seconds")?;
            socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(idle))
        }
        SocketOption::ResetOnClose => socket.set_linger(Some(Duration::ZERO)),
        SocketOption::ReceiveBuffer(size) => fit(size as u64, "bytes").and_then(|()| socket.set_recv_buffer_size(size)),
        SocketOption::SendBuffer(size) => fit(size as u64, "bytes").and_then(|()| socket.set_send_buffer_size(size)),
        SocketOption::Ttl(hops) if is_v6()? => socket.set_unicast_hops_v6(hops.into()),
        SocketOption::Ttl(hops) => socket.set_ttl_v4(hops.into()),
        SocketOption::Broadcast(on) => socket.set_broadcast(on),
        SocketOption::MulticastLoop(on) if is_v6()? => socket.set_multicast_loop_v6(on),
        SocketOption::MulticastLoop(on) => socket.set_multicast_loop_v4(on),
        SocketOption::MulticastTtl(hops) if is_v6()? => socket.set_multicast_hops_v6(hops.into()),
        SocketOption::MulticastTtl(hops) => socket.set_multicast_ttl_v4(hops.into()),
        SocketOption::MulticastInterfaceV4(interface) => socket.set_multicast_if_v4(&interface),
        SocketOption::MulticastInterfaceV6(interface) => socket.set_multicast_if_v6(interface),
        SocketOption::JoinV4(group, interface) => socket.join_multicast_v4(&group, &interface),
        SocketOption::LeaveV4(group, interface) => socket.leave_multicast_v4(&group, &interface),
        SocketOption::JoinV6(group, interface) => socket.join_multicast_v6(&group, interface),
        SocketOption::LeaveV6(group, interface) => socket.leave_multicast_v6(&group, interface),
        SocketOption::JoinSourceV4(source, group, interface) => socket.join_ssm_v4(&source, &group, &interface),
        SocketOption::LeaveSourceV4(source, group, interface) => socket.leave_ssm_v4(&source, &group, &interface),
        SocketOption::JoinSourceV6(source, group, interface) => {
            source_v6(socket, libc::MCAST_JOIN_SOURCE_GROUP, [source, group], interface)
        }
        SocketOption::LeaveSourceV6(source, group, interface) => {
            source_v6(socket, libc::MCAST_LEAVE_SOURCE_GROUP, [source, group], interface)
        }
        _ => Err(unsupported("Unix", "this socket option")),
    }
}

/// socket2 has this for IPv4 only.
#[expect(unsafe_code)]
fn source_v6(socket: SockRef<'_>, option: i32, addresses: [Ipv6Addr; 2], gsr_interface: u32) -> io::Result<()> {
    // SAFETY: the storage is a `sockaddr_storage`.
    let native =
        |ip| unsafe { *SockAddr::from(SocketAddr::from((ip, 0))).as_storage().view_as::<libc::sockaddr_storage>() };
    let [gsr_source, gsr_group] = addresses.map(native);
    let request = libc::group_source_req { gsr_interface, gsr_group, gsr_source };
    let (value, len) = (std::ptr::from_ref(&request).cast(), size_of_val(&request) as libc::socklen_t);
    // SAFETY: the call reads `len` bytes of the request.
    nix::Error::result(unsafe { libc::setsockopt(socket.as_raw_fd(), libc::IPPROTO_IPV6, option, value, len) })?;
    Ok(())
}

pub(crate) fn get(socket: SockRef<'_>, query: SocketQuery) -> io::Result<u64> {
    Ok(match query {
        SocketQuery::NoDelay => socket.tcp_nodelay()?.into(),
        SocketQuery::ReceiveBuffer => socket.recv_buffer_size()? as u64,
        SocketQuery::SendBuffer => socket.send_buffer_size()? as u64,
        SocketQuery::Ttl if socket.local_addr()?.is_ipv6() => socket.unicast_hops_v6()?.into(),
        SocketQuery::Ttl => socket.ttl_v4()?.into(),
        SocketQuery::Broadcast => socket.broadcast()?.into(),
        _ => return Err(unsupported("Unix", "this socket option")),
    })
}

/// The kernel takes an `int`, and socket2 would cut the value to fit.
fn fit(value: u64, unit: &str) -> io::Result<()> {
    i32::try_from(value).map(drop).map_err(|_| invalid(format!("{value} {unit} is more than the limit of 2^31 - 1")))
}
