//! What sockets, pipes and terminals have in common.

use super::convert::{OrThrow, Word, or_throw, to_js};
use super::{Exports, Failure, Handle, Js};
use crate::callback::Callback;
use phaseloop::net::TcpStream;
use phaseloop::os::unix::{Descriptor, UnixStream};
use phaseloop::stdio;
use phaseloop::stream::PipeStream;
use rquickjs::Result;
use rustix::termios::tcgetwinsize;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;

pub(super) enum Stream {
    Tcp(TcpStream),
    Unix(UnixStream),
    Pipe(PipeStream),
}

impl Stream {
    pub(super) fn try_clone_fd(&self) -> io::Result<OwnedFd> {
        match self {
            Self::Tcp(stream) => stream.try_clone_fd(),
            Self::Unix(stream) => stream.try_clone_fd(),
            Self::Pipe(stream) => stream.try_clone_fd(),
        }
    }

    pub(super) fn destroy(&self) {
        match self {
            Self::Tcp(stream) => stream.destroy(),
            Self::Unix(stream) => stream.destroy(),
            Self::Pipe(stream) => stream.destroy(),
        }
    }
}

to_js! {
    TcpStream, |stream, ctx| Handle::new(Stream::Tcp(stream));
    UnixStream, |stream, ctx| Handle::new(Stream::Unix(stream));
    PipeStream, |stream, ctx| Handle::new(Stream::Pipe(stream));
}

/// Declares functions of a stream of any kind.
macro_rules! stream_calls {
    ($exports:ident; $($name:literal |$stream:ident $(, $parameter:ident: $type:ty)*| $body:expr;)*) => {$(
        $exports.add($name, |stream: Handle<Stream>, $($parameter: $type),*| match &*stream {
            Stream::Tcp($stream) => $body,
            Stream::Unix($stream) => $body,
            Stream::Pipe($stream) => $body,
        })?;
    )*};
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    stream_calls! { exports;
        "watchStream" |stream, on_data: Callback, on_end: Callback, on_error: Callback| {
            stream.pause();
            stream.on_data(move |_, data| on_data.call((Js(data),)));
            stream.on_end(move |_| on_end.call(()));
            stream.on_error(move |_, error| on_error.call((Failure(error),)));
        };
        "setReading" |stream, is_reading: bool| if is_reading { stream.resume() } else { stream.pause() };
        "refStream" |stream, referenced: bool| stream.set_ref(referenced);
        "send" |stream, data: Word| OrThrow(stream.send(data.0.as_bytes()).map(|_| stream.unsent()));
        "unsentBytes" |stream| stream.unsent();
        "whenSent" |stream, done: Callback| done.after("SimpleWriteWrap", stream.flushed());
        "endStream" |stream, done: Callback| {
            stream.on_finish(move |_| done.call(()));
            stream.end();
        };
        "closeStream" |stream, done: Callback| {
            stream.destroy();
            stream.on_close(move |_, _| done.call(()));
        };
    }
    exports.add("openStandard", |number: u8| {
        or_throw(match number {
            0 => stdio::stdin,
            1 => stdio::stdout,
            _ => stdio::stderr,
        })
    })?;
    exports.add("terminalSize", |number: u8| {
        let size = if number == 1 { tcgetwinsize(io::stdout()) } else { tcgetwinsize(io::stderr()) }.ok()?;
        Some(vec![size.ws_col, size.ws_row])
    })?;
    exports.add("isTerminal", |stream: Handle<Stream>| matches!(&*stream, Stream::Pipe(pipe) if pipe.is_terminal()))
}
