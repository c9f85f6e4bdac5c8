//! The calls on an open file that are faster on the ring than on the pool, as the `file_routes` benchmark measures.
//!
//! The ring hands a write or a truncation to a kernel thread, which has to be woken. And it opens a file on the loop's
//! thread, even if a remote file system makes that wait.

use crate::ring::Completion;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{OpenFileOp, Reply};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;

/// Copying from the page cache blocks the loop, so anything longer goes to the pool.
const LONGEST_COPY: usize = 256 * 1024;

/// As an offset, this means the file's own position.
const CURRENT_POSITION: u64 = u64::MAX;

pub(crate) struct FileCall {
    file: Arc<File>,
    kind: Kind,
}

enum Kind {
    Read { offset: u64, data: Vec<u8> },
    Sync(types::FsyncFlags),
}

impl FileCall {
    /// `None` for a call that belongs on the pool.
    pub(crate) fn for_the_ring(file: Arc<File>, op: &OpenFileOp) -> Option<Self> {
        let kind = match *op {
            OpenFileOp::Read(offset, len @ 1..=LONGEST_COPY) => {
                Kind::Read { offset: offset.unwrap_or(CURRENT_POSITION), data: Vec::with_capacity(len) }
            }
            OpenFileOp::SyncAll => Kind::Sync(types::FsyncFlags::empty()),
            OpenFileOp::SyncData => Kind::Sync(types::FsyncFlags::DATASYNC),
            _ => return None,
        };
        Some(Self { file, kind })
    }

    /// A sync starts at the call, as on the pool. A read waits for the poll phase, and saves a system call.
    pub(crate) fn starts_at_once(&self) -> bool {
        matches!(self.kind, Kind::Sync(_))
    }

    /// It points to the heap, so `self` may move.
    pub(crate) fn entry(&mut self) -> squeue::Entry {
        let fd = types::Fd(self.file.as_raw_fd());
        match &mut self.kind {
            Kind::Read { offset, data } => {
                let spare = data.spare_capacity_mut();
                opcode::Read::new(fd, spare.as_mut_ptr().cast(), spare.len() as u32).offset(*offset).build()
            }
            Kind::Sync(flags) => opcode::Fsync::new(fd).flags(*flags).build(),
        }
    }

    /// # Safety
    /// `completion` must be that of the last [`entry`](Self::entry).
    pub(crate) unsafe fn finish(self, completion: Completion) -> io::Result<Reply> {
        let count = completion.count()?;
        let Kind::Read { mut data, .. } = self.kind else { return Ok(Reply::Done) };
        // SAFETY: the kernel has written that much to the spare capacity.
        unsafe { data.set_len(count) };
        data.shrink_to_fit();
        Ok(Reply::Bytes(data))
    }
}
