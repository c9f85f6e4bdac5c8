//! Watching folders on Linux.

use crate::uninterrupted;
use phaseloop_scheduler::{EntryNotice, FolderId, Happening, Notice, WatchSet};
use rustix::fs::inotify::{self, CreateFlags, Event, ReadFlags, Reader, WatchFlags};
use rustix::io::Errno;
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The file systems on which inotify misses what another machine or the kernel changes: NFS, the three of SMB, FUSE, 9P, Ceph, the
/// two of AFS, Coda, GFS2, OCFS2, Lustre, VirtualBox's, `/proc` and `/sys`.
const UNREPORTED: [u32; 16] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x6573_5546,
    0x0102_1997,
    0x00c3_6400,
    0x5346_414f,
    0x6b41_4653,
    0x7375_7245,
    0x0116_1970,
    0x7461_636f,
    0x0bd0_0bd0,
    0x786f_4256,
    0x9fa0,
    0x6265_6572,
];

const WANTED: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR)
    .union(WatchFlags::DONT_FOLLOW)
    .union(WatchFlags::EXCL_UNLINK);

pub(crate) struct Inotify(OwnedFd);

impl Inotify {
    pub(crate) fn new() -> io::Result<Self> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).map(Self).map_err(|error| match error {
            Errno::MFILE => over_limit("the limit on open files, or the system's fs.inotify.max_user_instances"),
            error => error.into(),
        })
    }
}

impl AsFd for Inotify {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl WatchSet for Inotify {
    fn add(&self, folder: &Path) -> io::Result<FolderId> {
        if UNREPORTED.contains(&(uninterrupted(|| rustix::fs::statfs(folder))?.f_type as u32)) {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "its file system does not report changes, so use `poll_every`",
            ));
        }
        inotify::add_watch(&self.0, folder, WANTED).map(|number| FolderId(number as u64)).map_err(|error| match error {
            Errno::NOSPC => over_limit("the system's limit on watched folders, fs.inotify.max_user_watches"),
            error => error.into(),
        })
    }

    fn add_ancestor(&self, folder: &Path) -> io::Result<FolderId> {
        let wanted = WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ONLYDIR | WatchFlags::MASK_ADD;
        Ok(FolderId(inotify::add_watch(&self.0, folder, wanted)? as u64))
    }

    fn remove(&self, FolderId(number): FolderId) {
        _ = inotify::remove_watch(&self.0, number as i32);
    }
}

fn over_limit(limit: &str) -> io::Error {
    io::Error::new(io::ErrorKind::QuotaExceeded, format!("{limit}, has been reached; raise it, or use `poll_every`"))
}

/// What one read gives.
pub(crate) fn take_notices(queue: BorrowedFd<'_>) -> io::Result<Vec<Notice>> {
    let (mut buffer, mut notices) = ([MaybeUninit::uninit(); 16 * 1024], Vec::new());
    let mut reader = Reader::new(queue, &mut buffer);
    loop {
        notices.extend(uninterrupted(|| reader.next().map(|event| notice(&event)))?);
        if reader.is_buffer_empty() {
            return Ok(notices);
        }
    }
}

fn notice(event: &Event<'_>) -> Option<Notice> {
    let (folder, has) = (FolderId(event.wd() as u64), |flags| event.events().intersects(flags));
    let what = match () {
        () if has(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) => return Some(Notice::Lost),
        () if has(ReadFlags::DELETE_SELF | ReadFlags::MOVE_SELF) => return Some(Notice::Gone(folder)),
        () if has(ReadFlags::CREATE) => Happening::Created,
        () if has(ReadFlags::DELETE) => Happening::Removed,
        () if has(ReadFlags::MOVED_FROM) => Happening::MovedFrom(event.cookie()),
        () if has(ReadFlags::MOVED_TO) => Happening::MovedTo(event.cookie()),
        () => Happening::Modified,
    };
    let name = OsStr::from_bytes(event.file_name()?.to_bytes()).into();
    Some(Notice::Entry(EntryNotice { folder, name, is_folder: has(ReadFlags::ISDIR), what }))
}
