//! Unix descriptors that the program brings or takes.

use crate::file::OpenFile;
use crate::id::IoId;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::os::fd::OwnedFd;
use std::rc::Rc;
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

    /// Writes the start of `data` to a Unix socket, and passes all of `descriptors` with its first byte.
    fn write_with(&mut self, io: IoId, data: &[IoSlice<'_>], descriptors: &[OwnedFd]) -> io::Result<usize>;

    /// From now on, each read of a Unix socket puts the descriptors that come with its bytes in `queue`. While that is
    /// full, a read fails with `WouldBlock`, and the loop needs no event to try again.
    fn keep_descriptors(&mut self, io: IoId, queue: Rc<DescriptorQueue>) -> io::Result<()>;

    /// Who was at the other end of a Unix socket when it was connected.
    fn peer_credentials(&mut self, io: IoId) -> io::Result<Credentials>;

    /// The socket that a parent has opened for [`Program::has_channel`](crate::Program::has_channel). A process gets it once.
    fn take_parent_channel(&mut self) -> Option<OwnedFd>;
}

/// Descriptors that have been received, oldest first.
#[derive(Debug, Default)]
pub struct DescriptorQueue(pub RefCell<VecDeque<OwnedFd>>);

impl DescriptorQueue {
    /// The most descriptors that one write passes. It is the limit of Linux.
    pub const MOST_AT_ONCE: usize = 253;

    /// Whether no more are to be received for now.
    pub fn is_full(&self) -> bool {
        self.0.borrow().len() > Self::MOST_AT_ONCE
    }
}

/// Who a process is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credentials {
    /// Its process id, where the system gives that.
    pub pid: Option<u32>,
    /// Its effective user.
    pub uid: u32,
    /// Its effective group.
    pub gid: u32,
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
