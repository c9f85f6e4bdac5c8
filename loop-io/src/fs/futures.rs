//! A file's face for tasks.

use super::File;
use super::open::Manner;
use crate::inbox::Inbox;
use crate::read_all::{Unread, read_all_methods};
use futures_io::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite};
use phaseloop_core::Request;
use phaseloop_scheduler::Site;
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
    save: Option<Request<()>>,
    seek: Option<(Request<u64>, SeekFrom)>,
    /// What `poll_fill_buf` last returned.
    lent: Inbox,
}

impl Unread for File {
    fn unread(&self, bytes: Vec<u8>) {
        self.open.get().into_iter().zip([bytes]).for_each(|(open, bytes)| open.read_ahead().bytes.untake(bytes));
    }
}

impl File {
    read_all_methods!();

    /// Ready once there are bytes in the read-ahead, or the file has ended.
    fn poll_filled(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let (open, polling) = (&self.open, self.polling.get_or_insert_default());
        loop {
            if polling.fill.is_none() && open.line.is_empty() && !open.read_ahead().bytes.is_empty() {
                let charged = open.owner.get().filter(|_| polling.lent.is_empty());
                return charged.map_or(Poll::Ready(Ok(())), |core| core.budgeted(cx, || Poll::Ready(Ok(()))));
            }
            let (fill, changes) = polling.fill.get_or_insert_with(|| {
                (open.start(Site::caller(), "read", Ok(Manner::Read(PIECE)), |it| it.fill(PIECE)), open.changes.get())
            });
            let (has_ended, changes) = (ready!(Pin::new(fill).poll(cx)), *changes);
            polling.fill = None;
            let has_bytes = !open.read_ahead().bytes.is_empty();
            if (has_ended? || has_bytes) && changes == open.changes.get() {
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
        lent.clone_from(&this.open.read_ahead().bytes);
        Poll::Ready(Ok(lent.unread()))
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        self.polling.get_or_insert_default().lent = Inbox::default();
        self.open.read_ahead().bytes.consume(count);
    }
}

/// A write ends when the kernel has the data, so no flush is needed to keep it. Closing reports an error that
/// the file system has kept back, as [`release`](File::release) does, but leaves the file open.
///
/// A write that is cancelled may still happen. If the next one starts with the same bytes, it counts as that write.
impl AsyncWrite for File {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            let written = ready!(self.poll_written(cx))?;
            if data.is_empty() || (!written.is_empty() && data.starts_with(&written)) {
                return Poll::Ready(Ok(written.len().min(data.len())));
            }
            let piece = data[..data.len().min(PIECE)].to_vec();
            let write = self.open.start(Site::caller(), "write", Ok(Manner::Change), |it| {
                it.rewound().write(None, &piece).map(|()| piece)
            });
            self.polling.get_or_insert_default().write = Some(write);
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_written(cx).map_ok(drop)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.polling.as_ref().is_none_or(|polling| polling.save.is_none()) {
            ready!(self.poll_written(cx))?;
            let save = self.open.start(Site::caller(), "close", Ok(Manner::Change), |it| it.file.close());
            self.polling.get_or_insert_default().save = Some(save);
        }
        let save = &mut self.polling.get_or_insert_default().save;
        let saved = ready!(save.as_mut().map_or(Poll::Ready(Ok(())), |save| Pin::new(save).poll(cx)));
        *save = None;
        Poll::Ready(saved)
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
