//! tokio's I/O traits, in terms of those of `futures-io`.

use crate::fs::File;
use crate::stream::ByteStream;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, ReadBuf};

impl<Kind> AsyncRead for ByteStream<Kind> {
    #[inline]
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        // Filling a large buffer with zeros first would cost more than the copy that it saves.
        if buffer.initialized().len() < buffer.capacity() {
            return self.poll_read_with(cx, |unread| put(unread, buffer)).map_ok(drop);
        }
        futures_io::AsyncRead::poll_read(self, cx, buffer.initialize_unfilled()).map_ok(|count| buffer.advance(count))
    }
}

impl AsyncRead for File {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let count = put(ready!(self.as_mut().poll_fill_buf(cx))?, buffer);
        self.consume(count);
        Poll::Ready(Ok(()))
    }
}

#[inline]
fn put(unread: &[u8], buffer: &mut ReadBuf<'_>) -> usize {
    let count = unread.len().min(buffer.remaining());
    buffer.put_slice(&unread[..count]);
    count
}

macro_rules! tokio_io {
    ($(impl[$($generics:ident)?] $type:ty;)*) => {$(
        impl<$($generics)?> AsyncBufRead for $type {
            fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
                futures_io::AsyncBufRead::poll_fill_buf(self, cx)
            }

            fn consume(self: Pin<&mut Self>, count: usize) {
                futures_io::AsyncBufRead::consume(self, count);
            }
        }

        impl<$($generics)?> AsyncWrite for $type {
            fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
                futures_io::AsyncWrite::poll_write(self, cx, data)
            }

            fn poll_write_vectored(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[IoSlice<'_>]) -> Poll<io::Result<usize>> {
                futures_io::AsyncWrite::poll_write_vectored(self, cx, data)
            }

            fn is_write_vectored(&self) -> bool {
                true
            }

            fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
                futures_io::AsyncWrite::poll_flush(self, cx)
            }

            fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
                futures_io::AsyncWrite::poll_close(self, cx)
            }
        }
    )*};
}

tokio_io! {
    impl[Kind] ByteStream<Kind>;
    impl[] File;
}
