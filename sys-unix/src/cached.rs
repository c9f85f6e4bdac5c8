//! File calls that the kernel's caches can answer, on the loop's own thread.
//!
//! Linux can refuse a lookup or a read that would wait, but not an open: a network or FUSE file system asks its server
//! for each. So a file is opened only once it is sure to be on a local disk.

use crate::disks::{self, Disk};
use crate::uninterrupted;
use phaseloop_scheduler::{Cached, FileType, Stat};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{
    CWD, FileType as RawType, Mode, OFlags, ResolveFlags, SeekFrom, Statx, StatxFlags, StatxTimestamp, fcntl_setfl,
    fstat, makedev, openat2,
};
use rustix::io::{Errno, ReadWriteFlags, preadv2};
use std::fs::File;
use std::io::{self, IoSliceMut, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

/// A longer copy is better done on another core.
const LARGEST_FILE: u64 = 64 * 1024;
const LARGEST_READ: usize = 256 * 1024;

const READ: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK).union(OFlags::NOCTTY);

/// An on-access scanner can hold up any open or read. A call that takes this long is a strike, and one that takes
/// `MOST_STRIKES` times as long is all of them. After that many in a row, nothing is tried here again.
const SLOW: Duration = Duration::from_millis(5);
const MOST_STRIKES: u32 = 10;
static STRIKES: AtomicU32 = AtomicU32::new(0);

/// Whether a path that starts at the root, and stays on its mount, is on a local disk.
static ROOT_IS_LOCAL: AtomicBool = AtomicBool::new(false);

fn unless_slow<T>(call: impl FnOnce() -> Option<T>) -> Option<T> {
    let (strikes, began) = (Some(STRIKES.load(Relaxed)).filter(|&strikes| strikes < MOST_STRIKES)?, Instant::now());
    let output = call();
    match began.elapsed().div_duration_f32(SLOW) as u32 {
        0 if strikes > 0 => _ = STRIKES.compare_exchange(strikes, 0, Relaxed, Relaxed),
        0 => {}
        more => _ = STRIKES.fetch_add(more.min(MOST_STRIKES), Relaxed),
    }
    output
}

/// Notes, on the pool, what kind of file system `path` is on. It may block.
pub(crate) fn learn_from(path: &Path, device: u64) {
    /// The last devices that were looked at, so that a slow file system is not asked again and again.
    static SEEN: [AtomicU64; 7] = [const { AtomicU64::new(u64::MAX) }; 7];
    if SEEN[(device % 7) as usize].swap(device, Relaxed) != device {
        let learn = |path| {
            rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map(|it| disks::learn(it.as_fd()))
        };
        _ = learn(path);
        ROOT_IS_LOCAL.store(learn(Path::new("/")) == Ok(Disk::Local), Relaxed);
    }
}

/// A descriptor that only names the file, which no file system is asked to open.
fn find_on_local_disk(path: &Path, flags: OFlags) -> Option<(OwnedFd, Statx)> {
    let found = openat2(CWD, path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::CACHED).ok()?;
    let facts = disks::describe(found.as_fd()).filter(|facts| disks::known(facts) == Some(Disk::Local))?;
    Some((found, facts))
}

/// Gives the file, its type and its size.
fn open_on_local_disk(path: &Path) -> Option<(File, RawType, u64)> {
    let starts_local = if path.is_absolute() { ROOT_IS_LOCAL.load(Relaxed) } else { disks::recall(CWD) == Disk::Local };
    match starts_local.then(|| openat2(CWD, path, READ, Mode::empty(), ResolveFlags::CACHED | ResolveFlags::NO_XDEV)) {
        Some(Ok(file)) => {
            fstat(&file).ok().map(|it| (file.into(), RawType::from_raw_mode(it.st_mode), it.st_size as u64))
        }
        None | Some(Err(Errno::XDEV | Errno::AGAIN)) => {
            let (found, facts) = find_on_local_disk(path, OFlags::empty()).filter(|(_, facts)| is_small_file(facts))?;
            // The path may lead elsewhere by now.
            let same_file = format!("/proc/self/fd/{}", found.as_raw_fd());
            Some((rustix::fs::open(same_file, READ, Mode::empty()).ok()?.into(), RawType::RegularFile, facts.stx_size))
        }
        Some(Err(_)) => None,
    }
}

fn is_small_file(facts: &Statx) -> bool {
    file_type(facts) == FileType::File && facts.stx_size <= LARGEST_FILE
}

pub(crate) fn read_whole(path: &Path) -> Option<Cached<Vec<u8>>> {
    unless_slow(|| {
        match open_on_local_disk(path)? {
            (file, RawType::RegularFile, len @ ..=LARGEST_FILE) => {
                read_exactly(&file, len as usize).map(Cached::Finished)
            }
            // It is opened again on the pool, so that a long queue holds no descriptors.
            (_, RawType::RegularFile | RawType::Directory, _) => None,
            (file, ..) => Some(Cached::Begun(Box::new(|| read_on_pool(file)))),
        }
    })
}

fn read_exactly(file: &File, len: usize) -> Option<Vec<u8>> {
    // One byte more, to notice a file that has grown.
    let mut data = vec![0; len + 1];
    let count = preadv2(file, &mut [IoSliceMut::new(&mut data)], 0, ReadWriteFlags::NOWAIT).ok()?;
    data.truncate(count);
    (count == len).then_some(data)
}

/// The path may be a named pipe, whose writer would notice a second open.
fn read_on_pool(mut file: File) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    fcntl_setfl(&file, OFlags::empty())?;
    // Until it has had a writer, a pipe that was opened without waiting looks empty.
    uninterrupted(|| poll(&mut [PollFd::new(&file, PollFlags::IN)], None))?;
    file.read_to_end(&mut data).map(|_| data)
}

/// For a regular file on a local disk. It gives `len` bytes unless the file ends first, as a blocking read would.
pub(crate) fn read(file: &File, offset: Option<u64>, len: usize) -> Option<Vec<u8>> {
    let (mut data, mut filled) = (vec![0; Some(len).filter(|&len| len <= LARGEST_READ)?], 0);
    unless_slow(|| {
        while filled < len {
            let at = offset.map_or(u64::MAX, |offset| offset + filled as u64);
            match preadv2(file, &mut [IoSliceMut::new(&mut data[filled..])], at, ReadWriteFlags::NOWAIT) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(_) if offset.is_some() || filled == 0 => return None,
                Err(_) if rustix::fs::seek(file, SeekFrom::Current(-(filled as i64))).is_ok() => return None,
                Err(_) => break,
            }
        }
        data.truncate(filled);
        data.shrink_to_fit();
        Some(data)
    })
}

pub(crate) fn metadata(path: &Path, follows_link: bool) -> Option<Stat> {
    let (_, facts) = find_on_local_disk(path, if follows_link { OFlags::empty() } else { OFlags::NOFOLLOW })?;
    let time = |flag: StatxFlags, StatxTimestamp { tv_sec, tv_nsec, .. }| {
        let seconds = Some(Duration::from_secs(tv_sec.unsigned_abs())).filter(|_| facts.stx_mask & flag.bits() != 0)?;
        let whole = if tv_sec < 0 { SystemTime::checked_sub } else { SystemTime::checked_add };
        whole(&SystemTime::UNIX_EPOCH, seconds)?.checked_add(Duration::from_nanos(tv_nsec.into()))
    };
    let mut stat = Stat::new(file_type(&facts), facts.stx_size);
    (stat.modified, stat.accessed) =
        (time(StatxFlags::MTIME, facts.stx_mtime), time(StatxFlags::ATIME, facts.stx_atime));
    (stat.created, stat.changed) = (time(StatxFlags::BTIME, facts.stx_btime), time(StatxFlags::CTIME, facts.stx_ctime));
    (stat.device, stat.inode) = (makedev(facts.stx_dev_major, facts.stx_dev_minor), facts.stx_ino);
    (stat.mode, stat.uid, stat.gid) = (u32::from(facts.stx_mode) & 0o7777, facts.stx_uid, facts.stx_gid);
    (stat.links, stat.blocks, stat.block_size) = (facts.stx_nlink.into(), facts.stx_blocks, facts.stx_blksize.into());
    Some(stat)
}

fn file_type(facts: &Statx) -> FileType {
    match u32::from(facts.stx_mode) & libc::S_IFMT {
        libc::S_IFREG => FileType::File,
        libc::S_IFDIR => FileType::Dir,
        libc::S_IFLNK => FileType::Symlink,
        libc::S_IFIFO => FileType::Fifo,
        libc::S_IFSOCK => FileType::Socket,
        libc::S_IFCHR => FileType::CharDevice,
        libc::S_IFBLK => FileType::BlockDevice,
        _ => FileType::Other,
    }
}
