//! Reading and writing without waiting, whatever the descriptor is.

use crate::sigpipe::without_sigpipe;
use crate::{socket, uninterrupted};
use phaseloop_scheduler::Direction;
use phaseloop_scheduler::Endpoint;
use rustix::buffer::spare_capacity;
use rustix::event::Timespec;
use rustix::net::{RecvFlags, recv};
use rustix::pipe::PIPE_BUF;
use rustix::termios::{LocalModes, tcgetattr};
use socket2::SockRef;
use std::io::{self, IoSlice};
use std::os::fd::BorrowedFd;

/// The rest of a write waits for the next turn.
const MOST_PIECES: usize = 1024;

/// Where a read puts its bytes.
#[derive(Debug)]
pub enum Buffer<'a> {
    /// At the start of a slice.
    Slice(&'a mut [u8]),
    /// Behind the content of a vector, which does not grow.
    SpareCapacity(&'a mut Vec<u8>),
}

impl Buffer<'_> {
    #[inline]
    pub(crate) fn room(&self) -> usize {
        match self {
            Self::Slice(slice) => slice.len(),
            Self::SpareCapacity(vector) => vector.capacity() - vector.len(),
        }
    }

    /// Copies as much as fits, and says how much that is.
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) -> usize {
        let bytes = &bytes[..bytes.len().min(self.room())];
        match self {
            Self::Slice(slice) => slice[..bytes.len()].copy_from_slice(bytes),
            Self::SpareCapacity(vector) => vector.extend_from_slice(bytes),
        }
        bytes.len()
    }
}

/// What a descriptor that can be polled is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    Tcp,
    /// Any other socket.
    Socket,
    /// A pipe, a terminal or a device.
    Other {
        /// Someone else has it too, and may rely on blocking mode or switch that on at any time.
        may_block: bool,
        is_terminal: bool,
    },
}

impl Medium {
    /// What a stream socket at `endpoint` is.
    pub(crate) fn of_stream_at(endpoint: &Endpoint) -> Self {
        if let Endpoint::Ip(_) = endpoint { Self::Tcp } else { Self::Socket }
    }

    /// These two are non-blocking, and no one else has them.
    pub(crate) const OWN_PIPE: Self = Self::Other { may_block: false, is_terminal: false };
    pub(crate) const OWN_TERMINAL: Self = Self::Other { may_block: false, is_terminal: true };

    pub(crate) fn is_socket(self) -> bool {
        matches!(self, Self::Tcp | Self::Socket)
    }

    pub(crate) fn share(&mut self) {
        if let Self::Other { may_block, .. } = self {
            *may_block = true;
        }
    }

    #[inline(always)]
    pub(crate) fn read(self, fd: BorrowedFd<'_>, mut buffer: Buffer<'_>) -> io::Result<usize> {
        let Self::Other { may_block, is_terminal } = self else {
            return uninterrupted(|| match &mut buffer {
                Buffer::Slice(slice) => recv(fd, &mut **slice, RecvFlags::DONTWAIT),
                Buffer::SpareCapacity(vector) => recv(fd, spare_capacity(vector), RecvFlags::DONTWAIT),
            })
            .map(|(count, _)| count);
        };
        if may_block {
            check_ready(fd, Direction::Read)?;
        }
        let read = uninterrupted(|| match &mut buffer {
            Buffer::Slice(slice) => rustix::io::read(fd, &mut **slice),
            Buffer::SpareCapacity(vector) => rustix::io::read(fd, spare_capacity(vector)),
        });
        match read {
            // On Linux, this is how a pseudo-terminal ends.
            Err(error) if is_terminal && error.raw_os_error() == Some(libc::EIO) => Ok(0),
            // A raw terminal can be set to give nothing in place of waiting. One that has hung up has no mode.
            Ok(0) if is_terminal && is_raw(fd) => Err(io::ErrorKind::WouldBlock.into()),
            read => read,
        }
    }

    #[inline(always)]
    pub(crate) fn write(self, fd: BorrowedFd<'_>, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let Self::Other { may_block, is_terminal } = self else { return socket::write(SockRef::from(&fd), data) };
        let first = data.first().map_or(&[][..], |first| first);
        without_sigpipe(fd, || match (may_block, is_terminal) {
            (false, _) => write(fd, first),
            // A terminal that polls as writable may have room for one byte only.
            (true, true) => write_in_pieces(fd, first, 1),
            // A pipe that does takes this many.
            (true, false) => write_without_waiting(fd, data).unwrap_or_else(|| write_in_pieces(fd, first, PIPE_BUF)),
        })
    }
}

fn is_raw(terminal: BorrowedFd<'_>) -> bool {
    tcgetattr(terminal).is_ok_and(|mode| !mode.local_modes.contains(LocalModes::ICANON))
}

/// `None` if the kernel cannot do that for this descriptor.
#[cfg(target_os = "linux")]
fn write_without_waiting(fd: BorrowedFd<'_>, data: &[IoSlice<'_>]) -> Option<io::Result<usize>> {
    let written = uninterrupted(|| rustix::io::pwritev2(fd, data, u64::MAX, rustix::io::ReadWriteFlags::NOWAIT));
    let is_refused =
        |error: &io::Error| matches!(error.raw_os_error(), Some(libc::EOPNOTSUPP | libc::ENOSYS | libc::EPERM));
    Some(written).filter(|written| !written.as_ref().is_err_and(is_refused))
}

#[cfg(not(target_os = "linux"))]
fn write_without_waiting(_: BorrowedFd<'_>, _: &[IoSlice<'_>]) -> Option<io::Result<usize>> {
    None
}

fn write(fd: BorrowedFd<'_>, data: &[u8]) -> io::Result<usize> {
    uninterrupted(|| rustix::io::write(fd, data))
}

/// Asks for room before each piece.
fn write_in_pieces(fd: BorrowedFd<'_>, data: &[u8], piece_len: usize) -> io::Result<usize> {
    let mut written = 0;
    while written < data.len().min(piece_len * MOST_PIECES) {
        let piece = &data[written..data.len().min(written + piece_len)];
        match check_ready(fd, Direction::Write).and_then(|()| write(fd, piece)) {
            Ok(count) => written += count,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && written > 0 => break,
            Err(error) => return Err(error),
        }
    }
    Ok(written)
}

/// Fails with `WouldBlock` if a call would wait. On macOS, `poll` has the gaps of kqueue, and only `select` does not.
#[cfg(target_vendor = "apple")]
#[expect(unsafe_code)]
pub(crate) fn check_ready(fd: BorrowedFd<'_>, direction: Direction) -> io::Result<()> {
    use rustix::event::{FdSetElement, fd_set_insert, fd_set_num_elements, select};
    let number = std::os::fd::AsRawFd::as_raw_fd(&fd);
    let count = uninterrupted(|| {
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, number + 1)];
        fd_set_insert(&mut set, number);
        let (read, write) =
            if direction == Direction::Read { (Some(&mut set[..]), None) } else { (None, Some(&mut set[..])) };
        // SAFETY: the one descriptor in the set is open.
        unsafe { select(number + 1, read, write, None, Some(&Timespec::default())) }
    });
    if count? == 0 { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
}

/// Fails with `WouldBlock` if a call would wait.
#[cfg(not(target_vendor = "apple"))]
pub(crate) fn check_ready(fd: BorrowedFd<'_>, direction: Direction) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let wanted = if direction == Direction::Read { PollFlags::IN } else { PollFlags::OUT };
    match uninterrupted(|| poll(&mut [PollFd::new(&fd, wanted)], Some(&Timespec::default())))? {
        0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}
