//! The file calls that are faster on the ring than on the pool, as the `file_routes` benchmark measures.

use crate::ring::Completion;
use io_uring::{opcode, squeue, types};
use phaseloop_core::scheduler::{FileOp, IoId, OpenFileOp, Reply};
use phaseloop_unix::{Blocking, Finished};
use rustix::event::{PollFd, PollFlags, poll};
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::Arc;

/// Copying to or from the page cache may block the loop, so anything longer goes to the pool.
const LONGEST_COPY: usize = 256 * 1024;

const FIRST_READ: usize = 8 * 1024;

/// As an offset, this means the file's own position.
const CURRENT_POSITION: u64 = u64::MAX;

pub(crate) enum FileCall {
    At { file: Arc<File>, offset: u64, data: Vec<u8> },
    Write { file: Arc<File>, start: Start, data: Vec<u8>, count: usize },
    SetLen { file: Arc<File>, len: u64 },
    Sync { file: Arc<File>, flags: types::FsyncFlags },
    Open { path: CString, reads_all: bool },
    Whole { file: File, data: Vec<u8> },
}

/// Where a write begins.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Offset(u64),
    Position(u64),
}

pub(crate) enum Next {
    Submit(FileCall),
    Offload(Blocking),
    Opened(File),
    Finish(Reply),
}

impl FileCall {
    /// `None` for a call that belongs on the pool, which is then left as it was.
    pub(crate) fn for_the_ring(op: &mut FileOp, find: impl FnOnce(IoId) -> Option<Arc<File>>) -> Option<Self> {
        let open = |path: &Path, reads_all| {
            Some(Self::Open { path: CString::new(path.as_os_str().as_bytes()).ok()?, reads_all })
        };
        match *op {
            FileOp::Read(ref path) => open(path, true),
            FileOp::Open(ref path, flags) if flags.is_read_only() => open(path, false),
            FileOp::On(io, OpenFileOp::Read(offset, len @ 1..=LONGEST_COPY)) => Some(Self::At {
                file: find(io)?,
                offset: offset.unwrap_or(CURRENT_POSITION),
                data: Vec::with_capacity(len),
            }),
            FileOp::On(io, OpenFileOp::Write(offset, ref mut data)) if (1..=LONGEST_COPY).contains(&data.len()) => {
                // On a pipe, the ring would raise SIGPIPE.
                let file = find(io).filter(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()))?;
                let start =
                    offset.map(Start::Offset).or_else(|| (&*file).stream_position().ok().map(Start::Position))?;
                Some(Self::Write { file, start, data: std::mem::take(data), count: 0 })
            }
            FileOp::On(io, OpenFileOp::SetLen(len)) => Some(Self::SetLen { file: find(io)?, len }),
            FileOp::On(io, OpenFileOp::SyncAll) => {
                Some(Self::Sync { file: find(io)?, flags: types::FsyncFlags::empty() })
            }
            FileOp::On(io, OpenFileOp::SyncData) => {
                Some(Self::Sync { file: find(io)?, flags: types::FsyncFlags::DATASYNC })
            }
            _ => None,
        }
    }

    /// What changes a file starts at the call, as on the pool. The rest waits for the poll phase, and saves a system call.
    pub(crate) fn starts_at_once(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::SetLen { .. } | Self::Sync { .. })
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
            Self::Write { file, start, data, count } => {
                let offset = if let Start::Offset(offset) = start { *offset + *count as u64 } else { CURRENT_POSITION };
                let rest = &data[*count..];
                opcode::Write::new(types::Fd(file.as_raw_fd()), rest.as_ptr(), rest.len() as u32).offset(offset).build()
            }
            Self::SetLen { file, len } => opcode::Ftruncate::new(types::Fd(file.as_raw_fd()), *len).build(),
            Self::Sync { file, flags } => opcode::Fsync::new(types::Fd(file.as_raw_fd())).flags(*flags).build(),
            Self::Open { path, .. } => {
                let open = opcode::OpenAt::new(types::Fd(libc::AT_FDCWD), path.as_ptr());
                open.flags(libc::O_RDONLY | libc::O_CLOEXEC).build()
            }
        }
    }

    /// # Safety
    /// `completion` must be that of the last [`entry`](Self::entry).
    pub(crate) unsafe fn advance(mut self, completion: Completion) -> io::Result<Next> {
        // Before Linux 6.9 the ring cannot truncate.
        if completion.result == -libc::EINVAL
            && let Self::SetLen { file, len } = self
        {
            return Ok(Next::Offload(Box::new(move || file.set_len(len).map(|()| Finished::Reply(Reply::Done)))));
        }
        let count = completion.count()?;
        if let Self::At { data, .. } | Self::Whole { data, .. } = &mut self {
            // SAFETY: the kernel has written that much to the spare capacity.
            unsafe { data.set_len(data.len() + count) };
        }
        Ok(match self {
            Self::Open { reads_all, .. } => {
                // SAFETY: the result of an open is a descriptor that nothing else owns.
                let file = unsafe { File::from_raw_fd(completion.result) };
                if reads_all {
                    Next::Submit(Self::Whole { file, data: Vec::with_capacity(FIRST_READ) })
                } else {
                    opened(file)?
                }
            }
            Self::At { data, .. } => finish(data),
            Self::Write { .. } if count == 0 => return Err(io::ErrorKind::WriteZero.into()),
            Self::Write { data, count: before, .. } if before + count == data.len() => {
                Next::Finish(Reply::Sent { count: data.len(), data })
            }
            Self::Write { file, start, data, count: before } => {
                let count = before + count;
                // When a write fails part way, the ring reports what was written but leaves the position behind.
                if let Start::Position(position) = start {
                    (&*file).seek(SeekFrom::Start(position + count as u64))?;
                }
                Next::Submit(Self::Write { file, start, data, count })
            }
            Self::SetLen { .. } | Self::Sync { .. } => Next::Finish(Reply::Done),
            Self::Whole { file, data } if data.is_empty() || data.len() >= LONGEST_COPY => {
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

fn opened(file: File) -> io::Result<Next> {
    Ok(match file.metadata()?.file_type().is_fifo() {
        true => Next::Offload(Box::new(|| wait_for_writer(&file).map(|()| Finished::Opened(file)))),
        false => Next::Opened(file),
    })
}

fn read_rest_on_pool(mut file: File, mut data: Vec<u8>) -> Next {
    Next::Offload(Box::new(move || {
        wait_for_writer(&file)?;
        file.read_to_end(&mut data)?;
        Ok(Finished::Reply(Reply::Bytes(data)))
    }))
}

/// The ring opens a named pipe without waiting for a writer, so that it looks empty.
fn wait_for_writer(file: &File) -> io::Result<()> {
    Ok(rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(file, PollFlags::IN)], None)).map(drop)?)
}
