//! A file as a stream, such as a standard input that has been redirected. No poller watches one, so the pool reads it.

use crate::files::RealFile;
use crate::medium::Buffer;
use phaseloop_pool::{Blocking, Lane, Offload};
use phaseloop_scheduler::{CHUNK_SIZE, Event, IoId, Left, OpenFile, Readiness};
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, mpsc};

pub(super) const READABLE: Readiness = Readiness { readable: true, writable: false };

pub(super) struct FileStream {
    pub(super) file: Arc<RealFile>,
    unread: VecDeque<u8>,
    in_flight: Option<mpsc::Receiver<io::Result<Vec<u8>>>>,
}

impl FileStream {
    pub(super) fn new(file: RealFile) -> Self {
        Self { file: file.into(), unread: VecDeque::new(), in_flight: None }
    }

    pub(super) fn read(
        &mut self,
        offload: &mut Offload,
        io: IoId,
        mut buffer: Buffer<'_>,
    ) -> io::Result<(usize, Left)> {
        if self.unread.is_empty() {
            let Some(in_flight) = &self.in_flight else { return Err(self.start_read(offload, io)) };
            let chunk = in_flight.try_recv().map_err(|_| io::ErrorKind::WouldBlock)?;
            self.in_flight = None;
            self.unread = chunk?.into();
        }
        let count = buffer.put(self.unread.make_contiguous());
        self.unread.drain(..count);
        Ok((count, Left::MaybeMore))
    }

    /// Gives `WouldBlock`, or else why it cannot start.
    fn start_read(&mut self, offload: &mut Offload, io: IoId) -> io::Error {
        let (file, (sender, chunk)) = (self.file.clone(), mpsc::sync_channel(1));
        let read = Blocking::Other(Box::new(move || _ = sender.send(file.read(None, CHUNK_SIZE))));
        let started = offload.submit(Lane::Files, read, Event::Ready(io, READABLE), None);
        self.in_flight = started.is_ok().then_some(chunk);
        started.err().unwrap_or_else(|| io::ErrorKind::WouldBlock.into())
    }

    /// It writes at the call, as Node does, so that output keeps its place among that of `println!` and of children.
    pub(super) fn write(&self, data: &[IoSlice<'_>]) -> io::Result<usize> {
        data.first().map_or(Ok(0), |data| self.file.write(None, data).map(|()| data.len()))
    }

    pub(super) fn close(self, offload: &mut Offload, io: IoId) {
        if self.file.is_slow_to_close() {
            // If there is no thread for it, it is closed here.
            _ = offload.submit(
                Lane::Files,
                Blocking::Other(Box::new(|| drop(self.file))),
                Event::Ready(io, READABLE),
                None,
            );
        }
    }
}

impl AsFd for FileStream {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
