//! Finding out what a descriptor from elsewhere is.

use crate::medium::Medium;
use crate::{disks, invalid, pty};
use phaseloop_scheduler::{Direction, Role};
use rustix::fs::{FileType, Mode, OFlags, fcntl_getfl};
use socket2::{SockRef, Type};
use std::io::{self, IsTerminal};
use std::os::fd::{BorrowedFd, OwnedFd};

/// Checks that `fd` is fit for `role`, and prepares it. `None` if it is to be used as a file.
pub(crate) fn examine(fd: BorrowedFd<'_>, role: Role) -> io::Result<Option<Medium>> {
    let file_type = disks::file_type(fd)?;
    let other =
        Medium::Other { may_block: true, is_terminal: file_type == FileType::CharacterDevice && fd.is_terminal() };
    match (role, file_type) {
        // Even asking whether it can be polled may wait for a slow file system.
        (Role::Pipe, FileType::RegularFile) => Ok(None),
        // macOS ignores `MSG_DONTWAIT` for a send, so a socket that has to stay blocking is written as a pipe is.
        (Role::Pipe, FileType::Socket) if cfg!(target_vendor = "apple") => Ok(Some(other)),
        (Role::Pipe | Role::Watch, FileType::Socket) => Ok(Some(Medium::Socket)),
        (Role::Pipe | Role::Watch, _) if can_be_polled(fd, file_type)? => Ok(Some(other)),
        (Role::Pipe, _) => Ok(None),
        (Role::Watch, _) => Err(io::Error::new(io::ErrorKind::Unsupported, "it is always ready, like a regular file")),
        (_, FileType::Socket) => examine_socket(SockRef::from(&fd), role).map(Some),
        _ => Err(invalid("it is not a socket")),
    }
}

/// A non-blocking descriptor for the same terminal, which shares no flags with `fd`.
pub(crate) fn reopen_terminal(fd: BorrowedFd<'_>) -> Option<OwnedFd> {
    // Opening the emulator's end by its name would make another terminal.
    if !fd.is_terminal() || pty::is_emulators_end(fd) {
        return None;
    }
    let flags = (fcntl_getfl(fd).ok()? & OFlags::RWMODE) | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    rustix::fs::open(rustix::termios::ttyname(fd, Vec::new()).ok()?, flags, Mode::empty()).ok()
}

fn examine_socket(socket: SockRef<'_>, role: Role) -> io::Result<Medium> {
    let address = socket.local_addr()?;
    let (found, medium) = match (socket.r#type()?, address.as_socket().is_some(), address.is_unix()) {
        (Type::STREAM, true, _) if is_listening(&socket)? => (Role::TcpListener, Medium::Tcp),
        (Type::STREAM, true, _) => (Role::TcpStream, Medium::Tcp),
        (Type::STREAM, _, true) if is_listening(&socket)? => (Role::UnixListener, Medium::Socket),
        (Type::STREAM, _, true) => (Role::UnixStream, Medium::Socket),
        (Type::DGRAM, true, _) => (Role::UdpSocket, Medium::Socket),
        _ => return Err(invalid("it is another kind of socket")),
    };
    if found != role {
        return Err(invalid(format!("it is a {found:?}")));
    }
    socket.set_nonblocking(true)?;
    #[cfg(target_vendor = "apple")]
    socket.set_nosigpipe(true)?;
    Ok(medium)
}

#[cfg(not(target_vendor = "apple"))]
fn is_listening(socket: &SockRef<'_>) -> io::Result<bool> {
    Ok(rustix::net::sockopt::socket_acceptconn(&**socket)?)
}

/// Apple does not answer `SO_ACCEPTCONN`.
#[cfg(target_vendor = "apple")]
fn is_listening(socket: &SockRef<'_>) -> io::Result<bool> {
    Ok(socket.peer_addr().is_err())
}

/// epoll is asked on behalf of every backend, so that they all agree.
#[cfg(target_os = "linux")]
fn can_be_polled(fd: BorrowedFd<'_>, file_type: FileType) -> io::Result<bool> {
    use rustix::event::epoll::{CreateFlags, EventData, EventFlags, add, create};
    if file_type == FileType::Fifo || fd.is_terminal() {
        return Ok(true);
    }
    match add(create(CreateFlags::CLOEXEC)?, fd, EventData::new_u64(0), EventFlags::IN) {
        Err(rustix::io::Errno::PERM) => Ok(false),
        added => Ok(added.map(|()| true)?),
    }
}

#[cfg(not(target_os = "linux"))]
fn can_be_polled(fd: BorrowedFd<'_>, file_type: FileType) -> io::Result<bool> {
    Ok(matches!(file_type, FileType::Fifo | FileType::Unknown) || fd.is_terminal())
}

pub(crate) fn is_open_for(fd: BorrowedFd<'_>, direction: Direction) -> io::Result<bool> {
    let other_way_only = if direction == Direction::Read { OFlags::WRONLY } else { OFlags::RDONLY };
    Ok(fcntl_getfl(fd)? & OFlags::RWMODE != other_way_only)
}

/// A pipe that has no name has no links either.
pub(crate) fn is_named_pipe(fd: BorrowedFd<'_>) -> bool {
    rustix::fs::fstat(fd).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode) == FileType::Fifo && stat.st_nlink > 0)
}
