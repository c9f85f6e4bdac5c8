//! What a stream can send besides plain bytes.

use crate::fs::File;
use phaseloop_core::internal::during;
use phaseloop_scheduler::{IoId, OpenFile, PhaseScheduler};
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// One write of a file takes at most this much, so that it does not keep a thread of the pool for long.
const LARGEST_PIECE: u64 = 4 << 20;

pub(crate) enum Parcel {
    File(FilePart),
    /// They go with the byte that follows.
    #[cfg(unix)]
    Descriptors(Vec<std::os::fd::OwnedFd>),
}

pub(crate) struct FilePart {
    open: Arc<dyn OpenFile>,
    /// Dropped last, since it knows how to close a file without waiting.
    _file: File,
    /// What is left to send.
    pub(super) range: Range<u64>,
}

impl FilePart {
    pub(crate) fn new(file: &File, range: Range<u64>) -> io::Result<Self> {
        Ok(Self { open: file.open_file()?, _file: file.clone(), range })
    }

    pub(super) fn write(&mut self, scheduler: &mut dyn PhaseScheduler, io: IoId) -> io::Result<usize> {
        let Range { start, end } = self.range;
        let count =
            match scheduler.streams()?.write_file(io, &self.open, start, (end - start).min(LARGEST_PIECE) as usize) {
                Ok(0) => {
                    Err(io::Error::new(io::ErrorKind::UnexpectedEof, format!("the file ends before offset {end}")))
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Err(error),
                written => written,
            };
        count
            .inspect(|&count| self.range.start += count as u64)
            .map_err(|error| during(format_args!("send a file"), error))
    }
}
