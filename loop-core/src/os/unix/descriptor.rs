//! Descriptors on their way into the loop, and out of it.

use super::{UnixListener, UnixStream};
use crate::diagnostics::Site;
use crate::error::during;
use crate::fs::File;
use crate::net::{TcpListener, TcpStream, UdpSocket};
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::{Control, Direction, IoId, Reply, Role};
use crate::stream::{PipeStream, Sides};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

/// A handle that stands for a descriptor.
pub trait Descriptor: Sized + sealed::Sealed {
    /// Hands the current loop a descriptor, such as a socket from `std` or `socket2`. Fails, and closes it, if it is
    /// not what this type stands for.
    ///
    /// It is made close-on-exec, and a socket is made non-blocking. A [`PipeStream`] takes a pipe, a terminal, a file
    /// or any other stream, and goes the ways that it was opened for. It leaves a blocking descriptor blocking, at the
    /// cost of more system calls. A terminal is opened anew; if that is not possible, a blocking one that has no room
    /// blocks the loop.
    #[track_caller]
    fn from_fd(fd: impl Into<OwnedFd>) -> io::Result<Self>;

    /// A duplicate of the descriptor, to set an option that has no method here or to pass on. Keep a socket
    /// non-blocking. A stream that is dropped in the callback that accepted it has not received anything yet.
    fn try_clone_fd(&self) -> io::Result<OwnedFd>;
}

mod sealed {
    pub trait Sealed {}
}

pub(super) fn adopt(core: &Core, fd: OwnedFd, role: Role) -> io::Result<IoId> {
    let adopted = core.scheduler().control(Control::Adopt(fd, role));
    adopted.map_err(|error| during(format_args!("use the descriptor as a {role:?}"), error))?.into_io()
}

macro_rules! descriptors {
    ($($type:ty: $role:ident, $open:expr;)*) => {$(
        impl sealed::Sealed for $type {}

        impl Descriptor for $type {
            #[track_caller]
            fn from_fd(fd: impl Into<OwnedFd>) -> io::Result<Self> {
                let core = current::get("from_fd");
                Ok($open(&core, adopt(&core, fd.into(), Role::$role)?, Site::caller()))
            }

            fn try_clone_fd(&self) -> io::Result<OwnedFd> {
                self.registration().control(Control::Duplicate)?.into_fd()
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
    let goes = |direction| core.scheduler().control(Control::Goes(io, direction)).and_then(Reply::into_bool);
    let sides = match (goes(Direction::Read), goes(Direction::Write)) {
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
        let core = current::get("from_fd");
        Ok(Self::new(core.id, adopt(&core, fd.into(), Role::File)?, Path::new("an adopted file").into()))
    }

    fn try_clone_fd(&self) -> io::Result<OwnedFd> {
        self.control(Control::Duplicate)?.into_fd()
    }
}
