//! Streams of bytes: connections, pipes, terminals and the standard streams.

use crate::file::OpenFile;
use crate::id::IoId;
use std::io::{self, IoSlice};
use std::sync::Arc;

/// The most that the loop takes from a stream in one read.
pub const CHUNK_SIZE: usize = 64 * 1024;

/// The part of a backend that moves bytes. No method waits.
///
/// A backend on readiness makes the system call in the method. One on completions hands out what has arrived, and starts
/// its next receive when it has nothing.
pub trait Streams {
    /// Reads into `buffer`, which is not empty. A count of 0 is the end of the stream.
    fn read(&mut self, io: IoId, buffer: &mut [u8]) -> io::Result<(usize, Left)>;

    /// Like [`read`](Self::read), into an empty `chunk` that has room for [`CHUNK_SIZE`] bytes.
    fn read_chunk(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<Left> {
        chunk.resize(CHUNK_SIZE, 0);
        let read = self.read(io, chunk);
        chunk.truncate(read.as_ref().map_or(0, |(count, _)| *count));
        read.map(|(_, left)| left)
    }

    /// Writes the start of `data`, whose first slice is not empty.
    fn write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<Written>;

    /// How the write that was [`Written::Begun`] has ended. The loop asks each time that the stream is writable.
    fn finish_write(&mut self, _io: IoId) -> io::Result<()> {
        Ok(())
    }

    /// Gives the system the writes that the backend [holds](crate::PhaseScheduler::allow_held_writes), and fails if one to
    /// this stream has failed.
    fn send_held(&mut self, _io: IoId) -> io::Result<()> {
        Ok(())
    }

    /// Writes the start of `len` bytes that are at `offset` in a file, and gives their count, which is 0 at the end of the file.
    ///
    /// It may go on in the background after `WouldBlock`. Until it has another result, the loop makes no other write, and
    /// repeats this call each time that the stream is writable.
    fn write_file(&mut self, _io: IoId, _file: &Arc<dyn OpenFile>, _offset: u64, _len: usize) -> io::Result<usize> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Ends a socket's write side. A pipe cannot be half open, so its input ends too.
    fn shut_down(&mut self, io: IoId) -> io::Result<()>;

    /// Opens standard input (0), output (1) or error (2). Closing it leaves the original open.
    fn open_standard(&mut self, number: u8) -> io::Result<IoId>;

    /// The same, as a file.
    fn open_standard_file(&mut self, number: u8) -> io::Result<Arc<dyn OpenFile>>;

    /// Whether a stream is a terminal.
    fn is_terminal(&mut self, _io: IoId) -> bool {
        false
    }
}

/// What a read has left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    /// The next read would fail with `WouldBlock`. So the loop does not try it, and waits for an event.
    Nothing,
    /// The next read may find data, the end or an error.
    MaybeMore,
}

/// How many bytes a write has taken, and where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// The system has them, or has room for them and gets them with a batch.
    Done(usize),
    /// The backend has a copy, for a system that cannot write without waiting. It reports the stream as writable when
    /// that write has ended. Until then the loop starts no other, and counts the bytes as unsent.
    Begun(usize),
}
