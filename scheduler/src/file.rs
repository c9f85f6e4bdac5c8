//! Files. A backend has only to make each call in its blocking form, and to run it on another thread.

use crate::call::{Call, Label};
use crate::id::{IoId, OpId};
use crate::stat::{DiskSpace, FileType, Stat};
use crate::watch::{Notice, WatchSet};
use std::ffi::OsString;
use std::io::{self, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// One use of a [`FileSystem`] or an [`OpenFile`].
pub type FileCall = Call<dyn FileSystem>;

/// The part of a backend that carries out file calls.
pub trait Files {
    /// The file system. The loop uses it directly for the writes that it must finish before it ends.
    fn file_system(&self) -> io::Result<Arc<dyn FileSystem>>;

    /// Runs `call` away from the loop, and then reports [`Event::Finished`](crate::Event::Finished).
    fn start(&mut self, id: OpId, call: FileCall, label: Label) -> io::Result<()>;

    /// Runs `call` before it returns.
    fn block_on(&mut self, call: FileCall) -> io::Result<()> {
        self.file_system().map(|files| call.run(&*files))
    }

    /// Like [`FileSystem::read`], if that is brief and cannot wait. The loop limits how often it asks in a turn.
    fn read_cached(&mut self, _path: &Path) -> Option<Cached<Vec<u8>>> {
        None
    }

    /// Like [`FileSystem::metadata`], if that cannot wait.
    fn metadata_cached(&mut self, _path: &Path, _follows_link: bool) -> Option<Stat> {
        None
    }

    /// Opens a handle for a set from [`FileSystem::watch_set`], which is readable while that has notices.
    fn open_notices(&mut self, _set: Arc<dyn WatchSet>) -> io::Result<IoId> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Takes a bounded number of notices, oldest first.
    fn take_notices(&mut self, _io: IoId) -> io::Result<Vec<Notice>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// How far [`Files::read_cached`] has come.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub enum Cached<T> {
    /// It has the result.
    Finished(T),
    /// The file is open, and this reads it. It may block.
    Begun(Box<dyn FnOnce() -> io::Result<T> + Send>),
}

/// The calls that take a path. Each may block, and does what the function of that name in `phaseloop::fs` does.
#[expect(missing_docs, reason = "each is named after its function")]
pub trait FileSystem: Send + Sync {
    fn open(&self, path: &Path, flags: OpenFlags) -> io::Result<Arc<dyn OpenFile>>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    fn copy(&self, from: &Path, to: &Path) -> io::Result<u64>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn hard_link(&self, original: &Path, link: &Path) -> io::Result<()>;
    fn symlink(&self, target: &Path, link: &Path) -> io::Result<()>;
    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;
    fn metadata(&self, path: &Path, follows_link: bool) -> io::Result<Stat>;
    fn check_access(&self, path: &Path, access: Access) -> io::Result<()>;
    fn set_permissions(&self, path: &Path, mode: u32) -> io::Result<()>;
    fn set_owner(&self, path: &Path, follows_link: bool, uid: Option<u32>, gid: Option<u32>) -> io::Result<()>;
    fn set_times(&self, path: &Path, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()>;
    /// The entries may come in any order.
    fn read_dir(&self, path: &Path) -> io::Result<Vec<(OsString, FileType)>>;
    fn create_dir(&self, path: &Path, mode: u32) -> io::Result<()>;
    fn create_dir_all(&self, path: &Path) -> io::Result<()>;
    fn remove_dir(&self, path: &Path) -> io::Result<()>;
    fn remove_dir_all(&self, path: &Path) -> io::Result<()>;
    fn remove_file(&self, path: &Path) -> io::Result<()>;
    fn set_current_dir(&self, path: &Path) -> io::Result<()>;
    fn create_temp_dir(&self, prefix: &Path) -> io::Result<PathBuf>;
    fn disk_space(&self, path: &Path) -> io::Result<DiskSpace>;

    /// A set with no folders yet. Without one, `fs::watch` compares the metadata of the files from time to time.
    fn watch_set(&self, _is_recursive: bool) -> io::Result<Arc<dyn WatchSet>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The calls on an open file. Each may block, and does what the method of that name of `phaseloop::fs::File` does.
///
/// An offset is at most `i64::MAX`. Without one, the file's own position is used and moved.
#[expect(missing_docs, reason = "each is named after its method")]
pub trait OpenFile: Send + Sync {
    /// Reads once, up to `len` bytes. Gives none at the end of the file.
    fn read(&self, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>>;
    /// Writes all of `data`.
    fn write(&self, offset: Option<u64>, data: &[u8]) -> io::Result<()>;
    fn seek(&self, position: SeekFrom) -> io::Result<u64>;
    fn set_len(&self, len: u64) -> io::Result<()>;
    fn sync(&self, with_metadata: bool) -> io::Result<()>;
    fn metadata(&self) -> io::Result<Stat>;
    fn set_permissions(&self, mode: u32) -> io::Result<()>;
    fn set_times(&self, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()>;
    fn set_owner(&self, uid: Option<u32>, gid: Option<u32>) -> io::Result<()>;
    /// Gives up this share of the file, and fails if what was written could not be saved. Reads may be in flight.
    fn close(self: Arc<Self>) -> io::Result<()>;

    /// Whether dropping it may block. If so, the loop closes it on another thread.
    fn is_slow_to_close(&self) -> bool {
        true
    }

    /// Like [`read`](Self::read), if that is brief and cannot wait.
    fn read_cached(&self, _offset: Option<u64>, _len: usize) -> Option<Vec<u8>> {
        None
    }

    /// Its descriptor, if it has one.
    #[cfg(unix)]
    fn fd(&self) -> Option<std::os::fd::BorrowedFd<'_>> {
        None
    }
}

/// What is to be done with a file. The default asks only that it exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the three permission bits")]
pub struct Access {
    pub read: bool,
    pub write: bool,
    pub execute: bool,
}

/// What `fs::OpenOptions` has been told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after the method that sets it")]
pub struct OpenFlags {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub truncate: bool,
    pub create: bool,
    pub create_new: bool,
    pub mode: Option<u32>,
    pub custom_flags: i32,
}
