//! What is particular to Unix stream sockets.

use crate::net::{BindOptions, connect};
use crate::stream::{ByteStream, Listener};
use phaseloop_core::Request;
use phaseloop_core::internal::current;
use phaseloop_scheduler::{Endpoint, Site};
use std::io;
use std::path::{Path, PathBuf};

/// Marks a [`ByteStream`] or a [`Listener`] as a Unix socket.
#[derive(Debug)]
pub enum Unix {}

/// A connection over a Unix socket. [`ByteStream`] describes how it behaves.
pub type UnixStream = ByteStream<Unix>;

/// A Unix server socket. [`Listener`] describes how it behaves.
pub type UnixListener = Listener<Unix>;

impl UnixStream {
    /// Opens a connection. Success is reported in the poll phase, and failure by a pending callback. If the listener's
    /// backlog is full, the failure is `WouldBlock`. Cancelling this closes the socket.
    #[track_caller]
    pub fn connect(path: impl AsRef<Path>) -> Request<Self> {
        let to = Endpoint::Path(path.as_ref().into());
        connect::to_endpoint(&current("UnixStream::connect"), Site::caller(), to, None)
    }

    /// Two streams that are connected to each other.
    #[track_caller]
    pub fn pair() -> io::Result<(Self, Self)> {
        let (core, site) = (current("UnixStream::pair"), Site::caller());
        let pair = core.scheduler().sockets()?.pair()?;
        Ok(pair.map(|io| Self::open(&core, io, site)).into())
    }

    /// The path of this end, if it has one.
    pub fn local_path(&self) -> io::Result<Option<PathBuf>> {
        self.registration().local_addr().map(path)
    }

    /// The path of the other end, if it has one.
    pub fn peer_path(&self) -> io::Result<Option<PathBuf>> {
        self.registration().peer_addr().map(path)
    }
}

impl UnixListener {
    /// Creates a socket file and listens on it. Closing the listener removes the file.
    ///
    /// Fails if the path exists, or is longer than the system allows: 107 bytes on Linux, 103 elsewhere. On Linux, a
    /// path that starts with a zero byte is an abstract name.
    #[track_caller]
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::listen(&current("UnixListener::bind"), &Endpoint::Path(path.as_ref().into()), &BindOptions::new())
    }

    /// The path that it listens on, if it has one.
    pub fn local_path(&self) -> io::Result<Option<PathBuf>> {
        self.registration().local_addr().map(path)
    }
}

fn path(endpoint: Endpoint) -> Option<PathBuf> {
    let Endpoint::Path(path) = endpoint else { return None };
    Some(path).filter(|path| !path.as_os_str().is_empty())
}
