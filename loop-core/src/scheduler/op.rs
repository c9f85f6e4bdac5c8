//! What the loop asks of a scheduler.

use super::{Endpoint, FileOp, Job, Lookup, Program, SocketOption, SocketQuery, WorkerStart};
use crate::diagnostics::{Probe, Site};
use crate::net::BindOptions;
use crate::signal::Signal;
use crate::table::Key;
use std::fmt;
use std::net::SocketAddr;

/// A socket, a pipe, a file or a child. The scheduler issues it, and must not reuse it soon after it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IoId(#[doc(hidden)] pub Key);

impl IoId {
    /// An id that stands for any number but zero.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Key::from_bits(bits).map(Self)
    }

    /// The inverse of [`from_bits`](Self::from_bits).
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }
}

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

    /// A small number that no other operation in flight has, to index a table with.
    #[inline]
    pub fn slot(self) -> usize {
        self.0.slot() as usize
    }
}

/// Work that ends in a later poll phase. Each variant names the [`Reply`](super::Reply) that it gives.
///
/// An [`IoId`] has at most one operation in flight for each [`Direction`], but any number of file calls.
#[derive(Debug)]
#[non_exhaustive]
pub enum Op {
    /// Accepts connections until it fails or is cancelled. Each is an `Io`.
    #[non_exhaustive]
    Accept {
        /// The listening socket.
        io: IoId,
        /// The most connections that one batch may hold.
        per_turn: u32,
    },
    /// Opens a connection: `Io`. A path that cannot be reached fails in `submit`.
    #[non_exhaustive]
    Connect {
        /// The peer.
        to: Endpoint,
        /// The address to bind first.
        from: Option<SocketAddr>,
    },
    /// Receives until it fails, is cancelled, or ends with `Done` at the end of the stream. Each chunk is a `Bytes`
    /// that is not empty.
    #[non_exhaustive]
    Receive {
        /// The stream.
        io: IoId,
        /// The most chunks that one batch may hold.
        per_turn: u32,
    },
    /// Receives until it fails or is cancelled. Each `Datagram` is whole.
    #[non_exhaustive]
    ReceiveFrom {
        /// The UDP socket.
        io: IoId,
        /// The most datagrams that one batch may hold.
        per_turn: u32,
    },
    /// Waits until a full stream has room, then sends what fits of `data[from..]`, which may be empty: `Sent`.
    #[non_exhaustive]
    Send {
        /// The stream.
        io: IoId,
        /// Given back in the reply.
        data: Vec<u8>,
        /// How much of `data` has been sent before.
        from: usize,
    },
    /// Ends when a read or a write would not wait: `Done`. A child is readable once it has exited.
    Ready(IoId, Direction),
    /// A file call.
    File(FileOp),
    /// Finds the addresses of a host: `Addresses`.
    Lookup(Lookup),
    /// Runs a closure away from the loop: `Done`.
    Job(Job),
    /// Runs a worker on a thread and a scheduler of its own, and ends when it has: `Done`.
    Worker(WorkerStart),
}

/// What is known about an operation besides what it does.
#[non_exhaustive]
pub struct Label {
    /// The line that started it.
    pub site: Site,
    /// To be told if it goes to a pool.
    pub probe: Option<Box<dyn Probe>>,
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Label").field("site", &self.site).finish_non_exhaustive()
    }
}

/// Reading or writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the loop.
    Read,
    /// Away from it.
    Write,
}

/// A request that is answered at once. Each variant names the [`Reply`](super::Reply) that it gives.
#[derive(Debug)]
#[non_exhaustive]
pub enum Control<'a> {
    /// Binds a stream socket and listens on it: `Io`. Closing it removes the file of a path.
    Listen(&'a Endpoint, &'a BindOptions),
    /// Binds a UDP socket: `Io`.
    BindUdp(SocketAddr, &'a BindOptions),
    /// Sets or clears the one peer of a UDP socket: `Done`.
    ConnectUdp(IoId, Option<SocketAddr>),
    /// Sends a whole datagram, or fails with `WouldBlock`: `Done`. Without an address it goes to the peer.
    SendTo(IoId, &'a [u8], Option<SocketAddr>),
    /// Makes two Unix stream sockets that are connected to each other: `Pair`.
    SocketPair,
    /// A socket's own `Address`.
    LocalAddress(IoId),
    /// The `Address` of a socket's peer.
    PeerAddress(IoId),
    /// Ends a socket's write side, and does nothing to any other stream: `Done`.
    Shutdown(IoId),
    /// Changes a setting: `Done`.
    SetOption(IoId, SocketOption),
    /// Reads a setting: `Number`.
    GetOption(IoId, SocketQuery),
    /// Carries out a file call, and blocks until it has ended.
    File(FileOp),
    /// Asks the system for the `Addresses` of a host and a port, and blocks until it has them.
    Lookup(&'a str, u16),
    /// Opens standard input (0), output (1) or error (2) as a stream: `Io`. Closing it leaves the original open.
    OpenStdio(u8),
    /// The same, as a file: `Io`.
    OpenStdioFile(u8),
    /// Whether a stream is a terminal: `Bool`.
    IsTerminal(IoId),
    /// Starts a process: `Child`. If it is closed before it is reaped, the scheduler reaps it in time.
    Spawn(&'a Program),
    /// Signals a child that has not been reaped: `Done`.
    Kill(IoId, Signal),
    /// Signals any process: `Done`.
    KillProcess(u32, Signal),
    /// Signals a group of processes: `Bool`, which is false if it has none.
    KillGroup(u32, Signal),
    /// Collects a child that has exited: `Exited`.
    Reap(IoId),
    /// Opens a stream of caught signals: `Io`. Each byte is a [`signal_byte`](super::signal_byte).
    OpenSignals,
    /// Starts (`true`) or stops catching a signal into that stream: `Done`.
    CatchSignal(IoId, Signal, bool),
    /// Takes a descriptor over, if it is fit for the role: `Io`.
    #[cfg(unix)]
    Adopt(std::os::fd::OwnedFd, Role),
    /// Whether an adopted descriptor was opened for this direction: `Bool`.
    #[cfg(unix)]
    Goes(IoId, Direction),
    /// A duplicate of the descriptor: `Fd`.
    #[cfg(unix)]
    Duplicate(IoId),
}

/// What an adopted descriptor is to be.
#[cfg(unix)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after the type that it becomes")]
pub enum Role {
    TcpStream,
    TcpListener,
    UdpSocket,
    UnixStream,
    UnixListener,
    Pipe,
    File,
    Watch,
}
