//! Reading and writing without waiting, whatever the descriptor is.

use crate::sigpipe::without_sigpipe;
use crate::{socket, uninterrupted};
use phaseloop_core::scheduler::Direction;
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{RecvFlags, recv};
use rustix::pipe::PIPE_BUF;
use socket2::SockRef;
use std::io::{self, IoSlice};
use std::os::fd::BorrowedFd;

/// What a descriptor that can be polled is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A TCP socket.
    Tcp,
    /// Any other socket.
    Socket,
    /// A pipe, a terminal or a device.
    Other {
        /// It is in blocking mode, which other processes may rely on.
        may_block: bool,
        /// On Linux, a pseudo-terminal ends with `EIO`.
        is_terminal: bool,
    },
}

impl Medium {
    /// A non-blocking pipe that we have made.
    pub(crate) const PIPE: Self = Self::Other { may_block: false, is_terminal: false };

    /// Whether it is a socket.
    pub fn is_socket(self) -> bool {
        matches!(self, Self::Tcp | Self::Socket)
    }

    /// Turns the error that only means the end of the stream into a read of nothing.
    pub fn allow_hang_up(self, read: io::Result<usize>) -> io::Result<usize> {
        match (self, read) {
            (Self::Other { is_terminal: true, .. }, Err(error)) if error.raw_os_error() == Some(libc::EIO) => Ok(0),
            (_, read) => read,
        }
    }

    /// Fills the spare capacity of `buffer`.
    #[inline]
    pub fn read(self, fd: BorrowedFd<'_>, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let Self::Other { may_block, .. } = self else {
            return Ok(uninterrupted(|| recv(fd, spare_capacity(buffer), RecvFlags::DONTWAIT))?.0);
        };
        if may_block {
            check_ready(fd, Direction::Read)?;
        }
        self.allow_hang_up(uninterrupted(|| rustix::io::read(fd, spare_capacity(buffer))))
    }

    #[inline]
    pub(crate) fn write(self, fd: BorrowedFd<'_>, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let Self::Other { may_block, .. } = self else { return socket::write(SockRef::from(&fd), data) };
        let data = data.first().map_or(&[][..], |first| first);
        without_sigpipe(|| if may_block { write_in_pieces(fd, data) } else { write(fd, data) })
    }
}

fn write(fd: BorrowedFd<'_>, data: &[u8]) -> io::Result<usize> {
    uninterrupted(|| rustix::io::write(fd, data))
}

/// A pipe that polls as writable takes `PIPE_BUF` bytes without blocking.
fn write_in_pieces(fd: BorrowedFd<'_>, data: &[u8]) -> io::Result<usize> {
    let mut written = 0;
    while written < data.len() {
        let piece = &data[written..data.len().min(written + PIPE_BUF)];
        match check_ready(fd, Direction::Write).and_then(|()| write(fd, piece)) {
            Ok(count) => written += count,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && written > 0 => break,
            Err(error) => return Err(error),
        }
    }
    Ok(written)
}

/// Fails with `WouldBlock` if a call would wait.
pub(crate) fn check_ready(fd: BorrowedFd<'_>, direction: Direction) -> io::Result<()> {
    let wanted = if direction == Direction::Read { PollFlags::IN } else { PollFlags::OUT };
    match uninterrupted(|| poll(&mut [PollFd::new(&fd, wanted)], Some(&Timespec::default())))? {
        0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}
