//! Descriptors on their way into the loop, and out of it.

use super::{UnixListener, UnixStream};
use crate::fs::File;
use crate::net::{TcpListener, TcpStream, UdpSocket};
use crate::stream::{PipeStream, Sides};
use phaseloop_core::internal::{Core, current, during};
use phaseloop_scheduler::{Direction, IoId, Role, Site, unsupported};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

/// A handle that stands for a descriptor.
pub trait Descriptor: Sized + sealed::Sealed {
    /// Hands the current loop a descriptor, such as a socket from `std` or `socket2`. Fails, and closes it, if it is
    /// not what this type stands for.
    ///
    /// It is made close-on-exec, and a socket is made non-blocking. A [`PipeStream`] takes a pipe, a terminal, a file
    /// or any other stream, and goes the ways that it was opened for. It leaves a blocking descriptor blocking, and
    /// still does not wait for it.
    #[track_caller]
    fn from_fd(fd: impl Into<OwnedFd>) -> io::Result<Self>;

    /// A duplicate of the descriptor, to set an option that has no method here or to pass on.
    ///
    /// A new stream receives nothing before the next poll phase. So one that is duplicated and dropped before then leaves
    /// all its input to the duplicate. What a stream or a UDP socket has received before this call stays with it, so take that
    /// before you drop it.
    fn try_clone_fd(&self) -> io::Result<OwnedFd>;
}

mod sealed {
    pub trait Sealed {}
}

pub(super) fn adopt(core: &Core, fd: OwnedFd, role: Role) -> io::Result<IoId> {
    let adopted = core.scheduler().descriptors().and_then(|descriptors| descriptors.adopt(fd, role));
    adopted.map_err(|error| during(format_args!("use the descriptor as a {role:?}"), error))
}

macro_rules! descriptors {
    ($($type:ty: $role:ident, $open:expr;)*) => {$(
        impl sealed::Sealed for $type {}

        impl Descriptor for $type {
            #[track_caller]
            fn from_fd(fd: impl Into<OwnedFd>) -> io::Result<Self> {
                let core = current("from_fd");
                Ok($open(&core, adopt(&core, fd.into(), Role::$role)?, Site::caller()))
            }

            fn try_clone_fd(&self) -> io::Result<OwnedFd> {
                self.registration().ask(|scheduler, io| scheduler.descriptors()?.duplicate(io))
            }
        }
    )*};
}

descriptors! {
    TcpStream: TcpStream, Self::open;
    TcpListener: TcpListener, Self::open;
    UdpSocket: UdpSocket, Self::open;
    UnixStream: UnixStream, Self::open;
    UnixListener: UnixListener, Self::open;
    PipeStream: Pipe, open_pipe;
}

fn open_pipe(core: &Core, io: IoId, site: Site) -> PipeStream {
    let is_open_for = |direction| core.scheduler().descriptors()?.is_open_for(io, direction);
    let sides = match (is_open_for(Direction::Read), is_open_for(Direction::Write)) {
        (_, Ok(false)) => Sides::Read,
        (Ok(false), _) => Sides::Write,
        _ => Sides::Both,
    };
    PipeStream::open_sides(core, io, site, sides)
}

impl sealed::Sealed for File {}

impl Descriptor for File {
    #[track_caller]
    fn from_fd(fd: impl Into<OwnedFd>) -> io::Result<Self> {
        let core = current("from_fd");
        let adopted = core.scheduler().descriptors().and_then(|descriptors| descriptors.adopt_file(fd.into()));
        let file = adopted.map_err(|error| during(format_args!("use the descriptor as a File"), error))?;
        Ok(Self::new(core.id(), file, Path::new("an adopted file").into()))
    }

    fn try_clone_fd(&self) -> io::Result<OwnedFd> {
        self.open_file()?
            .fd()
            .ok_or_else(|| unsupported(phaseloop_core::backend_name(), "real descriptors"))?
            .try_clone_to_owned()
    }
}
