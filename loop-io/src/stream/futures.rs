//! A stream's face for tasks. No future owns a kernel operation, so cancelling one loses nothing.

use super::ByteStream;
use super::handle::Face;
use crate::inbox::Inbox;
use crate::read_all::{Unread, read_all_methods};
use futures_io::{AsyncBufRead, AsyncRead, AsyncWrite};
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

impl<Kind> ByteStream<Kind> {
    read_all_methods!();

    /// Shows `take` some unread bytes, and consumes as many as it says. It is for adapters whose buffer is not initialised.
    #[cfg(feature = "tokio")]
    #[inline]
    pub(crate) fn poll_read_with(
        &mut self,
        cx: &Context<'_>,
        take: impl FnOnce(&[u8]) -> usize,
    ) -> Poll<io::Result<usize>> {
        let Face { stream, reader, .. } = &mut *self.face;
        stream.poll_read_with(reader, cx, take)
    }
}

impl<Kind> Unread for ByteStream<Kind> {
    fn unread(&self, bytes: Vec<u8>) {
        self.face.get().into_iter().zip([bytes]).for_each(|(face, bytes)| face.stream.unread(bytes));
    }
}

/// Cancelling a read loses nothing. Bytes that arrived before an error are read before it.
impl<Kind> AsyncRead for ByteStream<Kind> {
    #[inline]
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        let Face { stream, reader, .. } = &mut *self.face;
        stream.poll_read(reader, cx, buffer)
    }
}

impl<Kind> AsyncBufRead for ByteStream<Kind> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let Face { stream, reader, lent, .. } = &mut *self.get_mut().face;
        // Bytes are charged for once. If not, they could use up the budget for writing them on, again and again.
        let is_charged = !std::mem::take(lent).is_empty();
        if !is_charged || stream.reading.borrow().inbox.is_empty() {
            ready!(stream.poll_read_with(reader, cx, |_| 0))?;
        }
        lent.clone_from(&stream.reading.borrow().inbox);
        Poll::Ready(Ok(lent.unread()))
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.face.lent = Inbox::default();
        self.stream().consume(count);
    }
}

/// A write takes only what the kernel has room for, and one that is cancelled has taken nothing. Closing is
/// [`end`](ByteStream::end), which carries on if the wait for it is cancelled.
impl<Kind> AsyncWrite for ByteStream<Kind> {
    #[inline]
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(data)])
    }

    #[inline]
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Face { stream, writer, .. } = &mut *self.face;
        stream.poll_write(writer, cx, data)
    }

    #[inline]
    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Face { stream, writer, .. } = &mut *self.face;
        stream.poll_flush(writer, cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Face { stream, writer, .. } = &mut *self.face;
        stream.poll_finish(writer, cx)
    }
}
