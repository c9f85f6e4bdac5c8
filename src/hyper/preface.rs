//! hyper-util takes a client for HTTP/1 unless the preface of HTTP/2 comes in one read. TCP does not promise that.

use futures_io::{AsyncRead, AsyncWrite};
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Holds the first bytes of a stream back for as long as they are only a part of the preface.
pub(super) struct WholePreface<T> {
    stream: T,
    /// `None` once they have been passed on.
    held: Option<usize>,
}

impl<T> WholePreface<T> {
    pub(super) fn new(stream: T) -> Self {
        Self { stream, held: Some(0) }
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for WholePreface<T> {
    /// hyper's first buffer has room for the preface.
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        while let Some(held) = self.held {
            buffer[..held].copy_from_slice(&PREFACE[..held]);
            let total = held + ready!(Pin::new(&mut self.stream).poll_read(cx, &mut buffer[held..]))?;
            self.held = Some(total)
                .filter(|_| (held + 1..PREFACE.len()).contains(&total) && PREFACE.starts_with(&buffer[..total]));
            if self.held.is_none() {
                return Poll::Ready(Ok(total));
            }
        }
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for WholePreface<T> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, data)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, data)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_close(cx)
    }
}
