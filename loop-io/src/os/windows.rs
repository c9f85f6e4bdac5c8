//! Named pipes. A name starts with `\\.\pipe\`.

use crate::net::{BindOptions, connect};
use crate::stream::{ByteStream, Listener};
use phaseloop_core::Request;
use phaseloop_core::internal::current;
use phaseloop_scheduler::{Endpoint, Site};
use std::io;
use std::path::Path;

/// Marks a [`ByteStream`] or a [`Listener`] as a named pipe.
#[derive(Debug)]
pub enum NamedPipe {}

/// A connection over a named pipe. [`ByteStream`] describes how it behaves.
///
/// A pipe cannot be half open. So [`end`](Self::end) ends both directions once all that is queued has been sent, and no reply can
/// follow it.
pub type NamedPipeStream = ByteStream<NamedPipe>;

/// The server of a named pipe. [`Listener`] describes how it behaves.
pub type NamedPipeListener = Listener<NamedPipe>;

impl NamedPipeStream {
    /// Opens a connection. If the server is busy, it waits. Cancelling this stops that.
    #[track_caller]
    pub fn connect(name: impl AsRef<Path>) -> Request<Self> {
        connect::to_endpoint(
            &current("NamedPipeStream::connect"),
            Site::caller(),
            Endpoint::Path(name.as_ref().into()),
            None,
        )
    }
}

impl NamedPipeListener {
    /// Creates a pipe for clients on this machine, and listens on it. Fails with `AddrInUse` if there is one with that name.
    #[track_caller]
    pub fn bind(name: impl AsRef<Path>) -> io::Result<Self> {
        Self::listen(&current("NamedPipeListener::bind"), &Endpoint::Path(name.as_ref().into()), &BindOptions::new())
    }
}
