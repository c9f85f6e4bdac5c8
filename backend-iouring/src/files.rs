//! The calls on an open file that are faster on the ring than on the pool, as the `file_routes` benchmark measures.
//!
//! Opening is not among them: the ring does it on the loop's thread, even if a remote file system makes that wait.

use crate::ring::Completion;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{OpenFileOp, Reply};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::sync::Arc;

/// Copying to or from the page cache may block the loop, so anything longer goes to the pool.
const LONGEST_COPY: usize = 256 * 1024;

/// As an offset, this means the file's own position.
const CURRENT_POSITION: u64 = u64::MAX;

pub(crate) struct FileCall {
    file: Arc<File>,
    step: Step,
}

enum Step {
    Read { offset: u64, data: Vec<u8> },
    Write { start: Start, data: Vec<u8>, count: usize },
    SetLen(u64),
    Sync(types::FsyncFlags),
}

/// Where a write begins.
#[derive(Clone, Copy)]
enum Start {
    Offset(u64),
    Position(u64),
}

pub(crate) enum Next {
    Submit(FileCall),
    Offload(Arc<File>, OpenFileOp),
    Finish(Reply),
}

impl FileCall {
    /// `None` for a call that belongs on the pool, which is then left as it was.
    pub(crate) fn for_the_ring(file: Arc<File>, op: &mut OpenFileOp) -> Option<Self> {
        let step = match *op {
            OpenFileOp::Read(offset, len @ 1..=LONGEST_COPY) => {
                Step::Read { offset: offset.unwrap_or(CURRENT_POSITION), data: Vec::with_capacity(len) }
            }
            // On a pipe, the ring would raise SIGPIPE.
            OpenFileOp::Write(offset, ref mut data) if (1..=LONGEST_COPY).contains(&data.len()) && is_plain(&file) => {
                let position = || (&*file).stream_position().ok().map(Start::Position);
                Step::Write {
                    start: offset.map(Start::Offset).or_else(position)?,
                    data: std::mem::take(data),
                    count: 0,
                }
            }
            OpenFileOp::SetLen(len) => Step::SetLen(len),
            OpenFileOp::SyncAll => Step::Sync(types::FsyncFlags::empty()),
            OpenFileOp::SyncData => Step::Sync(types::FsyncFlags::DATASYNC),
            _ => return None,
        };
        Some(Self { file, step })
    }

    /// What changes a file starts at the call, as on the pool. A read waits for the poll phase, and saves a system call.
    pub(crate) fn starts_at_once(&self) -> bool {
        !matches!(self.step, Step::Read { .. })
    }

    /// The entry for the next step. It points to the heap, so `self` may move.
    pub(crate) fn entry(&mut self) -> squeue::Entry {
        let fd = types::Fd(self.file.as_raw_fd());
        match &mut self.step {
            Step::Read { offset, data } => {
                let spare = data.spare_capacity_mut();
                opcode::Read::new(fd, spare.as_mut_ptr().cast(), spare.len() as u32).offset(*offset).build()
            }
            Step::Write { start, data, count } => {
                let offset = if let Start::Offset(offset) = start { *offset + *count as u64 } else { CURRENT_POSITION };
                let rest = &data[*count..];
                opcode::Write::new(fd, rest.as_ptr(), rest.len() as u32).offset(offset).build()
            }
            Step::SetLen(len) => opcode::Ftruncate::new(fd, *len).build(),
            Step::Sync(flags) => opcode::Fsync::new(fd).flags(*flags).build(),
        }
    }

    /// # Safety
    /// `completion` must be that of the last [`entry`](Self::entry).
    pub(crate) unsafe fn advance(self, completion: Completion) -> io::Result<Next> {
        let Self { file, step } = self;
        // Before Linux 6.9 the ring cannot truncate.
        if completion.result == -libc::EINVAL
            && let Step::SetLen(len) = step
        {
            return Ok(Next::Offload(file, OpenFileOp::SetLen(len)));
        }
        let count = completion.count()?;
        Ok(match step {
            Step::Read { mut data, .. } => {
                // SAFETY: the kernel has written that much to the spare capacity.
                unsafe { data.set_len(count) };
                data.shrink_to_fit();
                Next::Finish(Reply::Bytes(data))
            }
            Step::Write { .. } if count == 0 => return Err(io::ErrorKind::WriteZero.into()),
            Step::Write { data, count: before, .. } if before + count == data.len() => {
                Next::Finish(Reply::Sent { count: data.len(), data })
            }
            Step::Write { start, data, count: before } => {
                let count = before + count;
                // When a write fails part way, the ring reports what was written but leaves the position behind.
                if let Start::Position(position) = start {
                    (&*file).seek(SeekFrom::Start(position + count as u64))?;
                }
                Next::Submit(Self { file, step: Step::Write { start, data, count } })
            }
            Step::SetLen(_) | Step::Sync(_) => Next::Finish(Reply::Done),
        })
    }
}

fn is_plain(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}
