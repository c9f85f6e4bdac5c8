//! A file's face for tasks.

use super::File;
use super::open::Open;
use crate::diagnostics::Site;
use crate::request::Request;
use crate::resource::inbox::Inbox;
use crate::scheduler::{OpenFileOp, Reply};
use crate::task::budgeted;
use futures_io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite};
use std::io::{self, Read, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// The most that one read fetches, and that one write takes.
const PIECE: usize = 128 * 1024;

/// The calls that one handle has in flight.
#[derive(Default)]
pub(super) struct Polling {
    /// It tells whether it met the end, which holds only while [`Open::changes`] is still this number.
    fill: Option<(Request<bool>, u64)>,
    write: Option<Request<Vec<u8>>>,
    seek: Option<(Request<u64>, SeekFrom)>,
    /// What `poll_fill_buf` last returned.
    lent: Inbox,
}

fn store_read_ahead(file: &Open, reply: Reply) -> io::Result<bool> {
    let (mut bytes, ahead) = (reply.into_bytes()?, &mut *file.read_ahead.borrow_mut());
    bytes.extend_from_slice(ahead.unread());
    *ahead = bytes.into();
    Ok(ahead.is_empty())
}

impl File {
    /// Ready once there are bytes in the read-ahead, or the file has ended.
    fn poll_filled(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let (open, polling) = (&self.open, self.polling.get_or_insert_default());
        loop {
            if polling.fill.is_none() && !open.read_ahead.borrow().is_empty() {
                return if polling.lent.is_empty() {
                    budgeted(cx, |_| Poll::Ready(Ok(())))
                } else {
                    Poll::Ready(Ok(()))
                };
            }
            let (fill, changes) = polling.fill.get_or_insert_with(|| {
                let read = Ok(OpenFileOp::Read(None, PIECE));
                (open.start(Site::caller(), "read", read, store_read_ahead), open.changes.get())
            });
            let (has_ended, changes) = (ready!(Pin::new(fill).poll(cx)), *changes);
            polling.fill = None;
            if has_ended? && changes == open.changes.get() {
                return Poll::Ready(Ok(()));
            }
        }
    }

    /// Waits for the write in flight, if there is one, and gives what it wrote.
    fn poll_written(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Vec<u8>>> {
        let write = &mut self.polling.get_or_insert_default().write;
        let written = ready!(write.as_mut().map_or(Poll::Ready(Ok(Vec::new())), |write| Pin::new(write).poll(cx)));
        *write = None;
        Poll::Ready(written)
    }
}

/// It reads ahead, 128 KiB at a time. Cancelling a read loses nothing, and the position stays right for other calls.
impl AsyncRead for File {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        let count = ready!(self.as_mut().poll_fill_buf(cx))?.read(buffer)?;
        self.consume(count);
        Poll::Ready(Ok(count))
    }
}

impl AsyncBufRead for File {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.get_mut();
        ready!(this.poll_filled(cx))?;
        let lent = &mut this.polling.get_or_insert_default().lent;
        lent.clone_from(&this.open.read_ahead.borrow());
        Poll::Ready(Ok(lent.unread()))
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.polling.get_or_insert_default().lent = Inbox::default();
        self.open.read_ahead.borrow_mut().consume(count);
    }
}

/// A write ends when the kernel has the data, so no flush is needed to keep it or to learn of an error.
///
/// A write that is cancelled may still happen. If the next one starts with the same bytes, it counts as that write.
impl AsyncWrite for File {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            let written = ready!(self.poll_written(cx))?;
            if data.is_empty() || (!written.is_empty() && data.starts_with(&written)) {
                return Poll::Ready(Ok(written.len().min(data.len())));
            }
            let write = Ok(OpenFileOp::Write(None, data[..data.len().min(PIECE)].into()));
            let write = self.open.start(Site::caller(), "write", write, |_, reply| Ok(reply.into_sent()?.0));
            self.polling.get_or_insert_default().write = Some(write);
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_written(cx).map_ok(drop)
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

/// A seek that is cancelled may still happen.
impl AsyncSeek for File {
    fn poll_seek(mut self: Pin<&mut Self>, cx: &mut Context<'_>, position: SeekFrom) -> Poll<io::Result<u64>> {
        ready!(self.poll_written(cx))?;
        let begun = self.polling.get_or_insert_default().seek.take().filter(|(_, begun)| *begun == position);
        let mut seek = begun.map_or_else(|| self.seek_to(position), |(seek, _)| seek);
        let polled = Pin::new(&mut seek).poll(cx);
        self.polling.get_or_insert_default().seek = polled.is_pending().then_some((seek, position));
        polled
    }
}
