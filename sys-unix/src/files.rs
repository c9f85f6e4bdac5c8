//! File calls, in their blocking form.

use crate::offload::{Blocking, Finished};
use phaseloop_core::fs::FileType;
use phaseloop_core::scheduler::{FileOp, IoId, Reply, Stat, unsupported};
use rustix::buffer::spare_capacity;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::sync::Arc;

/// Turns an operation into a call for any thread. `open` finds an open file.
pub(crate) fn prepare(op: FileOp, open: impl FnOnce(IoId) -> io::Result<Arc<File>>) -> io::Result<Blocking> {
    fn call(f: impl FnOnce() -> io::Result<Reply> + Send + 'static) -> Blocking {
        Box::new(|| f().map(Finished::Reply))
    }

    Ok(match op {
        FileOp::Read(path) => call(|| fs::read(path).map(Reply::Bytes)),
        FileOp::Write(path, data) => call(|| fs::write(path, data).map(|()| Reply::Done)),
        FileOp::Metadata(path) => call(|| fs::metadata(path).map(describe)),
        FileOp::Canonicalize(path) => call(|| fs::canonicalize(path).map(Reply::Path)),
        FileOp::Open(path) => Box::new(|| File::open(path).map(Finished::Opened)),
        FileOp::ReadAt { io, offset, len } => {
            let file = open(io)?;
            call(move || read_at(&file, offset, len).map(Reply::Bytes))
        }
        FileOp::MetadataOf(io) => {
            let file = open(io)?;
            call(move || file.metadata().map(describe))
        }
        _ => return Err(unsupported("Unix", "this file call")),
    })
}

fn read_at(file: &File, offset: u64, len: usize) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    if len == 0 {
        return Ok(data);
    }
    data.try_reserve_exact(len)?;
    rustix::io::retry_on_intr(|| rustix::io::pread(file, spare_capacity(&mut data), offset))?;
    data.shrink_to_fit();
    Ok(data)
}

fn describe(metadata: Metadata) -> Reply {
    let file_type = match metadata.file_type() {
        kind if kind.is_file() => FileType::File,
        kind if kind.is_dir() => FileType::Dir,
        kind if kind.is_symlink() => FileType::Symlink,
        kind if kind.is_fifo() => FileType::Fifo,
        kind if kind.is_socket() => FileType::Socket,
        kind if kind.is_char_device() => FileType::CharDevice,
        kind if kind.is_block_device() => FileType::BlockDevice,
        _ => FileType::Other,
    };
    let mut stat = Stat::new(file_type, metadata.len());
    stat.mode = metadata.mode() & 0o7777;
    stat.modified = metadata.modified().ok();
    stat.accessed = metadata.accessed().ok();
    stat.created = metadata.created().ok();
    Reply::Stat(Box::new(stat))
}
