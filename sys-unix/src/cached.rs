//! Reading a small file from the page cache, on the loop's own thread.
//!
//! Linux can refuse a lookup or a read that would wait, but not an open: a network or FUSE file system asks its server
//! for each. So only a path at which the pool has found a plain file on a local disk is tried.

use crate::offload::Blocking;
use crate::uninterrupted;
use phaseloop_core::scheduler::Reply;
use rustc_hash::FxBuildHasher;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, fcntl_setfl, fstat, fstatfs, openat2};
use rustix::io::{ReadWriteFlags, preadv2};
use std::fs::{File, Metadata};
use std::hash::BuildHasher;
use std::io::{IoSliceMut, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

/// A longer copy is better done on another core.
const LARGEST_FILE: u64 = 64 * 1024;

/// The rest go to the pool, so that the loop is held only briefly and other cores share the work.
const READS_PER_TURN: u32 = 8;

/// ext4, XFS, Btrfs and F2FS.
const LOCAL_DISKS: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010];

/// Each is half of a path's hash, and its device. A newer path takes the place of an older one.
static KNOWN: [AtomicU64; 4096] = [const { AtomicU64::new(0) }; 4096];

struct Record {
    place: &'static AtomicU64,
    tag: u64,
}

impl Record {
    fn of(path: &Path) -> Self {
        let hash = FxBuildHasher.hash_one(path.as_os_str());
        Self { place: &KNOWN[hash as usize % KNOWN.len()], tag: hash >> 32 | 1 }
    }

    fn device(&self) -> Option<u32> {
        let entry = self.place.load(Ordering::Relaxed);
        (entry >> 32 == self.tag).then_some(entry as u32)
    }

    fn set_device(&self, device: Option<u32>) {
        self.place.store(device.map_or(0, |device| self.tag << 32 | u64::from(device)), Ordering::Relaxed);
    }
}

/// Notes what a blocking read has found at `path`.
pub(crate) fn learn(path: &Path, file: &File, metadata: &Metadata) {
    let (record, device) = (Record::of(path), Some(metadata.dev() as u32));
    if metadata.is_file()
        && metadata.len() <= LARGEST_FILE
        && record.device() != device
        && is_local(file, metadata.dev())
    {
        record.set_device(device);
    }
}

fn is_local(file: &File, device: u64) -> bool {
    /// Asking a remote file system what it is takes a round trip. Only a no is kept, since device numbers are reused.
    static NOT_LOCAL: [AtomicU64; 61] = [const { AtomicU64::new(0) }; 61];
    let place = &NOT_LOCAL[(device % NOT_LOCAL.len() as u64) as usize];
    let is_local = place.load(Ordering::Relaxed) != device
        && fstatfs(file).is_ok_and(|system| LOCAL_DISKS.contains(&(system.f_type as u32)));
    if !is_local {
        place.store(device, Ordering::Relaxed);
    }
    is_local
}

#[derive(Default)]
pub(crate) struct CachedReads {
    in_turn: u32,
}

impl CachedReads {
    #[inline]
    pub(crate) fn begin_turn(&mut self) {
        self.in_turn = 0;
    }

    /// The content, or else the call that finishes the read. `None` if it has not begun.
    pub(crate) fn read(&mut self, path: &Path) -> Option<Result<Vec<u8>, Blocking>> {
        let record = Record::of(path);
        let device = record.device().filter(|_| self.in_turn < READS_PER_TURN)?;
        self.in_turn += 1;
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
        let file = File::from(openat2(CWD, path, flags, Mode::empty(), ResolveFlags::CACHED).ok()?);
        let len = fstat(&file).ok().and_then(|stat| {
            let is_as_known = FileType::from_raw_mode(stat.st_mode).is_file() && stat.st_dev as u32 == device;
            (is_as_known && stat.st_size as u64 <= LARGEST_FILE).then_some(stat.st_size as usize)
        });
        if len.is_none() {
            record.set_device(None);
        }
        Some(len.and_then(|len| read_if_cached(&file, len)).ok_or_else(|| read_on_pool(file)))
    }
}

fn read_if_cached(file: &File, len: usize) -> Option<Vec<u8>> {
    // One byte more, to notice a file that has grown.
    let mut data = vec![0; len + 1];
    let count = preadv2(file, &mut [IoSliceMut::new(&mut data)], 0, ReadWriteFlags::NOWAIT).ok()?;
    data.truncate(count);
    (count == len).then_some(data)
}

/// The path may have become a named pipe, whose writer would notice a second open.
fn read_on_pool(mut file: File) -> Blocking {
    Blocking::Other(Box::new(move || {
        let mut data = Vec::new();
        fcntl_setfl(&file, OFlags::empty())?;
        // Until it has had a writer, a pipe that was opened without waiting looks empty.
        uninterrupted(|| poll(&mut [PollFd::new(&file, PollFlags::IN)], None))?;
        file.read_to_end(&mut data)?;
        Ok(Reply::Bytes(data))
    }))
}
