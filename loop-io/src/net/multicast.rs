//! A UDP socket's settings for multicast.

use super::UdpSocket;
use phaseloop_scheduler::SocketOption;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

impl UdpSocket {
    /// Joins a multicast group on the interface with this address. `UNSPECIFIED` lets the system choose.
    pub fn join_multicast_v4(&self, group: Ipv4Addr, interface: Ipv4Addr) -> io::Result<()> {
        self.registration().set_option(SocketOption::JoinV4(group, interface))
    }

    /// Undoes [`join_multicast_v4`](Self::join_multicast_v4).
    pub fn leave_multicast_v4(&self, group: Ipv4Addr, interface: Ipv4Addr) -> io::Result<()> {
        self.registration().set_option(SocketOption::LeaveV4(group, interface))
    }

    /// Joins a multicast group on the interface with this index. 0 lets the system choose.
    pub fn join_multicast_v6(&self, group: Ipv6Addr, interface: u32) -> io::Result<()> {
        self.registration().set_option(SocketOption::JoinV6(group, interface))
    }

    /// Undoes [`join_multicast_v6`](Self::join_multicast_v6).
    pub fn leave_multicast_v6(&self, group: Ipv6Addr, interface: u32) -> io::Result<()> {
        self.registration().set_option(SocketOption::LeaveV6(group, interface))
    }

    /// Joins a multicast group for the datagrams of one sender. Call it again to add another sender.
    #[doc(alias = "ssm")]
    pub fn join_source_multicast_v4(&self, source: Ipv4Addr, group: Ipv4Addr, interface: Ipv4Addr) -> io::Result<()> {
        self.registration().set_option(SocketOption::JoinSourceV4(source, group, interface))
    }

    /// Undoes [`join_source_multicast_v4`](Self::join_source_multicast_v4).
    pub fn leave_source_multicast_v4(&self, source: Ipv4Addr, group: Ipv4Addr, interface: Ipv4Addr) -> io::Result<()> {
        self.registration().set_option(SocketOption::LeaveSourceV4(source, group, interface))
    }

    /// Joins a multicast group for the datagrams of one sender, on the interface with this index.
    pub fn join_source_multicast_v6(&self, source: Ipv6Addr, group: Ipv6Addr, interface: u32) -> io::Result<()> {
        self.registration().set_option(SocketOption::JoinSourceV6(source, group, interface))
    }

    /// Undoes [`join_source_multicast_v6`](Self::join_source_multicast_v6).
    pub fn leave_source_multicast_v6(&self, source: Ipv6Addr, group: Ipv6Addr, interface: u32) -> io::Result<()> {
        self.registration().set_option(SocketOption::LeaveSourceV6(source, group, interface))
    }

    /// Chooses, by its address, the interface that multicast leaves by.
    pub fn set_multicast_interface_v4(&self, interface: Ipv4Addr) -> io::Result<()> {
        self.registration().set_option(SocketOption::MulticastInterfaceV4(interface))
    }

    /// Chooses, by its index, the interface that multicast leaves by.
    pub fn set_multicast_interface_v6(&self, interface: u32) -> io::Result<()> {
        self.registration().set_option(SocketOption::MulticastInterfaceV6(interface))
    }

    /// Sets whether this machine receives the socket's own multicast.
    pub fn set_multicast_loop(&self, loops_back: bool) -> io::Result<()> {
        self.registration().set_option(SocketOption::MulticastLoop(loops_back))
    }

    /// Sets how many hops multicast may travel.
    pub fn set_multicast_ttl(&self, hops: u8) -> io::Result<()> {
        self.registration().set_option(SocketOption::MulticastTtl(hops))
    }
}
