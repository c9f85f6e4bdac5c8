//! Which file systems never wait for a server. Asking one what it is may itself wait, so only the pool does that.

use rustix::fs::FileType;
use std::io;
use std::os::fd::BorrowedFd;

/// What is known about a file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Disk {
    /// A disk of this machine, which can be told not to wait for a read.
    Local,
    /// Memory, or layers over other file systems. Closing a file there is quick.
    Virtual,
    /// Any other, such as NFS or FUSE.
    MayWait,
}

#[cfg(target_os = "linux")]
pub(crate) use linux::{describe, known, learn, recall};

/// The type of a file, with no question to its file system.
pub(crate) fn file_type(fd: BorrowedFd<'_>) -> io::Result<FileType> {
    #[cfg(target_os = "linux")]
    if let Some(facts) = describe(fd) {
        return Ok(FileType::from_raw_mode(facts.stx_mode.into()));
    }
    Ok(FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn learn(_: BorrowedFd<'_>) -> Disk {
    Disk::MayWait
}

#[cfg(not(target_os = "linux"))]
pub(crate) use learn as recall;

#[cfg(target_os = "linux")]
mod linux {
    use super::{BorrowedFd, Disk};
    use rustix::fs::{AtFlags, Statx, StatxFlags, fstatfs, statx};
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    /// ext4, XFS, Btrfs and F2FS.
    const LOCAL: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010];

    /// tmpfs, overlayfs, pipes, `/proc` and `/sys`.
    const VIRTUAL: [u32; 5] = [0x0102_1994, 0x794c_7630, 0x5049_5045, 0x9fa0, 0x6265_6572];

    /// Since Linux 6.8. Unlike a device's number, such an id is never used again.
    const UNIQUE_MOUNT_ID: StatxFlags = StatxFlags::from_bits_retain(0x4000);

    /// Each is a mount's identity, and then its [`Disk`] in two bits. A newer mount takes the place of an older one.
    static MOUNTS: [AtomicU64; 61] = [const { AtomicU64::new(0) }; 61];

    /// What the kernel has at hand about a file. It asks no server.
    pub(crate) fn describe(fd: BorrowedFd<'_>) -> Option<Statx> {
        let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME | StatxFlags::MNT_ID | UNIQUE_MOUNT_ID;
        statx(fd, c"", AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC, wanted).ok()
    }

    fn record(facts: &Statx) -> (&'static AtomicU64, u64) {
        let device = u64::from(facts.stx_dev_major) << 20 | u64::from(facts.stx_dev_minor);
        let identity = (facts.stx_mnt_id ^ device << 32) << 2;
        (&MOUNTS[(identity % MOUNTS.len() as u64) as usize], identity)
    }

    pub(crate) fn known(facts: &Statx) -> Option<Disk> {
        let (place, identity) = record(facts);
        let kind = place.load(Relaxed) ^ identity;
        [Disk::Local, Disk::Virtual, Disk::MayWait].into_iter().find(|&disk| kind == disk as u64 + 1)
    }

    /// What has been learnt about the file system of `fd`.
    pub(crate) fn recall(fd: BorrowedFd<'_>) -> Disk {
        describe(fd).and_then(|facts| known(&facts)).unwrap_or(Disk::MayWait)
    }

    /// Finds out what the file system of `fd` is. It may block.
    pub(crate) fn learn(fd: BorrowedFd<'_>) -> Disk {
        let Some(facts) = describe(fd) else { return Disk::MayWait };
        known(&facts).unwrap_or_else(|| {
            let disk = match fstatfs(fd).map(|system| system.f_type as u32) {
                Ok(magic) if LOCAL.contains(&magic) => Disk::Local,
                Ok(magic) if VIRTUAL.contains(&magic) => Disk::Virtual,
                _ => Disk::MayWait,
            };
            let (place, identity) = record(&facts);
            place.store(identity | (disk as u64 + 1), Relaxed);
            disk
        })
    }
}
