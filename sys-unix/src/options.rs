//! Socket options.

use phaseloop_pool::socket_options;
use phaseloop_scheduler::SocketOption;
use socket2::SockRef;
use std::io;

pub(crate) fn set(socket: SockRef<'_>, option: SocketOption) -> io::Result<()> {
    match option {
        #[cfg(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple"))]
        SocketOption::JoinSourceV6(source, group, interface) => {
            source_v6(socket, libc::MCAST_JOIN_SOURCE_GROUP, [source, group], interface)
        }
        #[cfg(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple"))]
        SocketOption::LeaveSourceV6(source, group, interface) => {
            source_v6(socket, libc::MCAST_LEAVE_SOURCE_GROUP, [source, group], interface)
        }
        portable => socket_options::set(&socket, portable),
    }
}

/// socket2 has this for IPv4 only.
#[cfg(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple"))]
#[expect(unsafe_code)]
fn source_v6(
    socket: SockRef<'_>,
    option: i32,
    addresses: [std::net::Ipv6Addr; 2],
    gsr_interface: u32,
) -> io::Result<()> {
    use {socket2::SockAddr, std::net::SocketAddr, std::os::fd::AsRawFd};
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
