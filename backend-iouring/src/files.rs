//! Reads through the ring. Cached data is copied inside the submitting call, with no other thread to wake.

use crate::ring::Completion;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::Reply;
use phaseloop_unix::{Blocking, Finished};
use rustix::event::{PollFd, PollFlags, poll};
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

/// That copy blocks the loop, so anything longer goes to the pool.
pub(crate) const LONGEST_READ: usize = 256 * 1024;

const FIRST_READ: usize = 8 * 1024;

/// As an offset, this means the file's own position.
const CURRENT_POSITION: u64 = u64::MAX;

pub(crate) enum FileRead {
    At { file: Arc<File>, offset: u64, data: Vec<u8> },
    Opening(CString),
    Whole { file: File, data: Vec<u8> },
}

pub(crate) enum Next {
    Submit(FileRead),
    Offload(Blocking),
    Finish(Reply),
}

impl FileRead {
    pub(crate) fn at(file: Arc<File>, offset: u64, len: usize) -> Self {
        Self::At { file, offset, data: Vec::with_capacity(len) }
    }

    pub(crate) fn whole(path: &Path) -> Option<Self> {
        CString::new(path.as_os_str().as_bytes()).ok().map(Self::Opening)
    }

    /// The entry for the next step. It points to the heap, so `self` may move.
    pub(crate) fn entry(&mut self) -> squeue::Entry {
        let read = |file: &File, data: &mut Vec<u8>, offset| {
            let spare = data.spare_capacity_mut();
            let read = opcode::Read::new(types::Fd(file.as_raw_fd()), spare.as_mut_ptr().cast(), spare.len() as u32);
            read.offset(offset).build()
        };
        match self {
            Self::At { file, offset, data } => read(file, data, *offset),
            Self::Whole { file, data } => read(file, data, CURRENT_POSITION),
            Self::Opening(path) => {
                let open = opcode::OpenAt::new(types::Fd(libc::AT_FDCWD), path.as_ptr());
                open.flags(libc::O_RDONLY | libc::O_CLOEXEC).build()
            }
        }
    }

    /// # Safety
    /// `completion` must be that of the last [`entry`](Self::entry).
    pub(crate) unsafe fn advance(mut self, completion: Completion) -> io::Result<Next> {
        let count = completion.count()?;
        if let Self::At { data, .. } | Self::Whole { data, .. } = &mut self {
            // SAFETY: the kernel has written that much to the spare capacity.
            unsafe { data.set_len(data.len() + count) };
        }
        Ok(match self {
            Self::Opening(_) => {
                // SAFETY: the result of an open is a descriptor that nothing else owns.
                let file = unsafe { File::from_raw_fd(completion.result) };
                Next::Submit(Self::Whole { file, data: Vec::with_capacity(FIRST_READ) })
            }
            Self::At { data, .. } => finish(data),
            Self::Whole { file, data } if data.is_empty() || data.len() >= LONGEST_READ => {
                read_rest_on_pool(file, data)
            }
            // A size is only a hint, and a short read proves nothing.
            Self::Whole { data, .. } if count == 0 => finish(data),
            Self::Whole { file, mut data } => {
                data.reserve(1);
                Next::Submit(Self::Whole { file, data })
            }
        })
    }
}

fn finish(mut data: Vec<u8>) -> Next {
    data.shrink_to_fit();
    Next::Finish(Reply::Bytes(data))
}

fn read_rest_on_pool(mut file: File, mut data: Vec<u8>) -> Next {
    Next::Offload(Box::new(move || {
        // The ring opens a FIFO without waiting for a writer, so that it looks empty. This does the waiting.
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&file, PollFlags::IN)], None))?;
        file.read_to_end(&mut data)?;
        Ok(Finished::Reply(Reply::Bytes(data)))
    }))
}
