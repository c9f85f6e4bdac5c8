//! A stream's face for tasks. No future owns a kernel operation, so cancelling one loses nothing.

use super::ByteStream;
use crate::resource::inbox::Inbox;
use crate::task::budgeted;
use futures_io::{AsyncBufRead, AsyncRead, AsyncWrite};
use std::io::{self, IoSlice, Read};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// Cancelling a read loses nothing. Bytes that arrived before an error are read before it.
impl<Kind> AsyncRead for ByteStream<Kind> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        let count = ready!(budgeted(cx, |cx| self.stream.poll_unread(cx)))?.unread().read(buffer)?;
        self.consume(count);
        Poll::Ready(Ok(count))
    }
}

impl<Kind> AsyncBufRead for ByteStream<Kind> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.get_mut();
        // Bytes are charged for once. If not, they could use up the budget for writing them on, again and again.
        let is_charged = !std::mem::take(&mut this.lent).is_empty();
        let unread = |cx: &mut Context<'_>| this.stream.poll_unread(cx);
        this.lent = ready!(if is_charged { unread(cx) } else { budgeted(cx, unread) })?;
        Poll::Ready(Ok(this.lent.unread()))
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.lent = Inbox::default();
        self.stream.consume(count);
    }
}

/// A write queues nothing: what it has taken is with the kernel, and one that is cancelled has taken nothing. Closing is
/// [`end`](ByteStream::end).
impl<Kind> AsyncWrite for ByteStream<Kind> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(data)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let first = data.iter().position(|slice| !slice.is_empty()).unwrap_or(data.len());
        budgeted(cx, |cx| self.stream.poll_write(cx, &data[first..]))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.poll_flush(cx)
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.poll_finish(cx)
    }
}
