//! The options of a socket that every system has.

use phaseloop_scheduler::{SocketOption, SocketQuery};
use socket2::{Socket, TcpKeepalive};
use std::io;
use std::time::Duration;

/// Changes a setting.
pub fn set(socket: &Socket, option: SocketOption) -> io::Result<()> {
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
        #[cfg(not(any(target_os = "netbsd", target_os = "openbsd", target_os = "dragonfly")))]
        SocketOption::JoinSourceV4(source, group, interface) => socket.join_ssm_v4(&source, &group, &interface),
        #[cfg(not(any(target_os = "netbsd", target_os = "openbsd", target_os = "dragonfly")))]
        SocketOption::LeaveSourceV4(source, group, interface) => socket.leave_ssm_v4(&source, &group, &interface),
        _ => Err(unknown()),
    }
}

/// Reads a setting.
pub fn get(socket: &Socket, query: SocketQuery) -> io::Result<u64> {
    Ok(match query {
        SocketQuery::NoDelay => socket.tcp_nodelay()?.into(),
        SocketQuery::ReceiveBuffer => socket.recv_buffer_size()? as u64,
        SocketQuery::SendBuffer => socket.send_buffer_size()? as u64,
        SocketQuery::Ttl if socket.local_addr()?.is_ipv6() => socket.unicast_hops_v6()?.into(),
        SocketQuery::Ttl => socket.ttl_v4()?.into(),
        SocketQuery::Broadcast => socket.broadcast()?.into(),
        _ => return Err(unknown()),
    })
}

fn unknown() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "this socket option is not supported on this system")
}

/// The kernel takes an `int`, and socket2 would cut the value to fit.
fn fit(value: u64, unit: &str) -> io::Result<()> {
    i32::try_from(value).map(drop).map_err(|_| {
        io::Error::new(io::ErrorKind::InvalidInput, format!("{value} {unit} is more than the limit of 2^31 - 1"))
    })
}
