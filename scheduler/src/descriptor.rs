//! Unix descriptors that the program brings or takes.

use crate::file::OpenFile;
use crate::id::IoId;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

/// The part of a backend that has real descriptors. No method waits.
pub trait Descriptors {
    /// Takes a descriptor over, if it is fit for the role.
    fn adopt(&mut self, fd: OwnedFd, role: Role) -> io::Result<IoId>;

    /// Takes a descriptor over as a file.
    fn adopt_file(&mut self, fd: OwnedFd) -> io::Result<Arc<dyn OpenFile>>;

    /// A duplicate of the descriptor.
    fn duplicate(&mut self, io: IoId) -> io::Result<OwnedFd>;

    /// Whether an adopted descriptor was opened for this direction.
    fn is_open_for(&mut self, io: IoId, direction: Direction) -> io::Result<bool>;

    /// Fails with `WouldBlock` if a read or a write would.
    fn check_ready(&mut self, io: IoId, direction: Direction) -> io::Result<()>;
}

/// Reading or writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the loop.
    Read,
    /// Away from it.
    Write,
}

/// What an adopted descriptor is to be.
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
    Watch,
}
