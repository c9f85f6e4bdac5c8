//! What a scheduler gives back.

use super::{Endpoint, IoId, OpId, Spawned, Stat};
use crate::fs::FileType;
use crate::process::ExitStatus;
use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// A successful answer. Each request says which one it gives.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reply {
    /// Finished, with nothing to tell.
    Done,
    /// Ended by [`cancel`](super::PhaseScheduler::cancel).
    Cancelled,
    /// Yes or no.
    Bool(bool),
    /// A count, a position or the value of a setting.
    Number(u64),
    /// A new socket or file, which the loop now has to close.
    Io(IoId),
    /// Two of those.
    Pair(IoId, IoId),
    /// Data that was received or read.
    Bytes(Vec<u8>),
    /// A datagram and its sender.
    Datagram(Vec<u8>, SocketAddr),
    /// The outcome of a write.
    Sent {
        /// The operation's buffer.
        data: Vec<u8>,
        /// How many bytes this operation wrote.
        count: usize,
    },
    /// The address of a socket.
    Address(Endpoint),
    /// The addresses of a host, best first.
    Addresses(Vec<SocketAddr>),
    /// Facts about a file.
    Stat(Box<Stat>),
    /// A path.
    Path(PathBuf),
    /// What a directory holds, in any order.
    Entries(Vec<(OsString, FileType)>),
    /// A process that has started.
    Child(Box<Spawned>),
    /// How a process ended.
    Exited(ExitStatus),
    /// A descriptor.
    #[cfg(unix)]
    Fd(std::os::fd::OwnedFd),
}

/// News of an operation.
#[derive(Debug)]
#[non_exhaustive]
pub struct Event {
    /// The operation.
    pub id: OpId,
    /// What happened.
    pub result: io::Result<Reply>,
    /// Whether the operation is over.
    pub is_last: bool,
}

impl Event {
    /// An event after which the operation carries on.
    pub fn more(id: OpId, reply: Reply) -> Self {
        Self { id, result: Ok(reply), is_last: false }
    }

    /// The event that ends an operation.
    pub fn last(id: OpId, result: io::Result<Reply>) -> Self {
        Self { id, result, is_last: true }
    }
}

macro_rules! decoders {
    ($($(#[$meta:meta])* $name:ident: $pattern:pat => $value:expr, $type:ty;)*) => {
        impl Reply {$(
            $(#[$meta])*
            pub(crate) fn $name(self) -> io::Result<$type> {
                if let $pattern = self { Ok($value) } else { Err(self.unexpected()) }
            }
        )*}
    };
}

decoders! {
    into_done: Self::Done => (), ();
    into_bool: Self::Bool(value) => value, bool;
    into_number: Self::Number(number) => number, u64;
    into_io: Self::Io(io) => io, IoId;
    #[cfg(unix)]
    into_pair: Self::Pair(first, second) => [first, second], [IoId; 2];
    into_bytes: Self::Bytes(bytes) => bytes, Vec<u8>;
    into_datagram: Self::Datagram(data, sender) => (data, sender), (Vec<u8>, SocketAddr);
    into_sent: Self::Sent { data, count } => (data, count), (Vec<u8>, usize);
    into_ip_address: Self::Address(Endpoint::Ip(address)) => address, SocketAddr;
    #[cfg(unix)]
    into_socket_path: Self::Address(Endpoint::Path(path)) => path, PathBuf;
    into_addresses: Self::Addresses(addresses) => addresses, Vec<SocketAddr>;
    into_stat: Self::Stat(stat) => stat, Box<Stat>;
    into_path: Self::Path(path) => path, PathBuf;
    into_entries: Self::Entries(entries) => entries, Vec<(OsString, FileType)>;
    into_child: Self::Child(child) => *child, Spawned;
    into_exited: Self::Exited(status) => status, ExitStatus;
    #[cfg(unix)]
    into_fd: Self::Fd(fd) => fd, std::os::fd::OwnedFd;
}

impl Reply {
    /// The error for a reply other than the one that was asked for.
    pub(crate) fn unexpected(self) -> io::Error {
        match self {
            Self::Cancelled => crate::error::cancelled("request"),
            other => io::Error::other(format!("the backend gave an unexpected reply: {other:?}")),
        }
    }
}
