//! What the loop asks of a scheduler, and what it gets back.

use super::{FileOp, Job, Stat};
use crate::table::Key;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// A socket or a file. The scheduler issues it, and must not reuse it soon after it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IoId(pub Key);

/// An operation in flight. The loop issues it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpId(pub(crate) Key);

impl OpId {
    /// The id as a number for a kernel to carry. It is never zero or `u64::MAX`.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Option<Self> {
        Key::from_bits(bits).map(Self)
    }
}

/// Work that ends in a later poll phase.
#[derive(Debug)]
#[non_exhaustive]
pub enum Op {
    /// Accepts connections until it fails or is cancelled. Each is a [`Reply::Io`].
    Accept {
        /// The listening socket.
        io: IoId,
        /// The most connections that one batch may hold.
        per_turn: u32,
    },
    /// Opens a TCP connection. Ends with [`Reply::Io`].
    Connect(SocketAddr),
    /// Receives until it fails, is cancelled, or ends with [`Reply::Done`] at the end of the stream.
    /// Each chunk is a [`Reply::Bytes`] that is not empty.
    Receive {
        /// The connected socket.
        io: IoId,
        /// The most chunks that one batch may hold.
        per_turn: u32,
    },
    /// Waits until a full socket has room, then sends what fits of `data[from..]`, which may be empty.
    /// Ends with [`Reply::Sent`].
    Send {
        /// The connected socket, on which no other send is in flight.
        io: IoId,
        /// Given back in the reply.
        data: Vec<u8>,
        /// How much of `data` has been sent before.
        from: usize,
    },
    /// A file call.
    File(FileOp),
    /// Runs a closure away from the loop. Ends with [`Reply::Done`].
    Job(Job),
}

/// A request that is answered at once.
#[derive(Debug)]
#[non_exhaustive]
pub enum Control<'a> {
    /// Binds a TCP socket and listens on it. Gives [`Reply::Io`].
    Listen(&'a SocketAddr),
    /// Gives a socket's own [`Reply::Address`].
    LocalAddress(IoId),
    /// Gives the [`Reply::Address`] of a socket's peer.
    PeerAddress(IoId),
    /// Ends a socket's write side. Gives [`Reply::Done`].
    Shutdown(IoId),
    /// Gives [`Reply::Done`].
    SetOption(IoId, SocketOption),
}

/// A setting of a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SocketOption {
    /// `TCP_NODELAY`.
    NoDelay(bool),
}

/// A successful answer. Each request says which one it gives.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reply {
    /// Finished, with nothing to tell.
    Done,
    /// Ended by [`cancel`](super::PhaseScheduler::cancel).
    Cancelled,
    /// A new socket or file, which the loop now has to close.
    Io(IoId),
    /// Data that was received or read.
    Bytes(Vec<u8>),
    /// The outcome of an [`Op::Send`].
    Sent {
        /// The operation's buffer.
        data: Vec<u8>,
        /// How many bytes this operation sent.
        count: usize,
    },
    /// The address of a socket.
    Address(SocketAddr),
    /// Facts about a file.
    Stat(Box<Stat>),
    /// A path.
    Path(PathBuf),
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

impl Reply {
    /// The error for a reply other than the one that was asked for.
    pub(crate) fn unexpected(self) -> io::Error {
        match self {
            Self::Cancelled => crate::error::cancelled("request"),
            other => io::Error::other(format!("the backend gave an unexpected reply: {other:?}")),
        }
    }

    pub(crate) fn into_done(self) -> io::Result<()> {
        if let Self::Done = self { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(crate) fn into_io(self) -> io::Result<IoId> {
        if let Self::Io(io) = self { Ok(io) } else { Err(self.unexpected()) }
    }

    pub(crate) fn into_bytes(self) -> io::Result<Vec<u8>> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(self.unexpected()) }
    }

    pub(crate) fn into_address(self) -> io::Result<SocketAddr> {
        if let Self::Address(address) = self { Ok(address) } else { Err(self.unexpected()) }
    }

    pub(crate) fn into_stat(self) -> io::Result<Box<Stat>> {
        if let Self::Stat(stat) = self { Ok(stat) } else { Err(self.unexpected()) }
    }

    pub(crate) fn into_path(self) -> io::Result<PathBuf> {
        if let Self::Path(path) = self { Ok(path) } else { Err(self.unexpected()) }
    }
}
