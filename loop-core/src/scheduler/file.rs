//! The file calls that a scheduler carries out.

use super::IoId;
use crate::fs::Access;
use std::io::SeekFrom;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

/// A file call. Each variant names the [`Reply`](super::Reply) that it ends with, and does what the function of that
/// name in `std::fs` does.
#[derive(Debug)]
#[non_exhaustive]
pub enum FileOp {
    /// Reads a whole file, whatever size it claims to have: `Bytes`.
    Read(Arc<Path>),
    /// Creates or truncates a file and writes all of the data: `Done`.
    Write(Arc<Path>, Vec<u8>),
    /// Creates a file if need be, and writes all of the data to its end: `Done`.
    Append(Arc<Path>, Vec<u8>),
    /// From and to: `Number`.
    Copy(Arc<Path>, Arc<Path>),
    /// From and to: `Done`.
    Rename(Arc<Path>, Arc<Path>),
    /// The original and the link: `Done`.
    HardLink(Arc<Path>, Arc<Path>),
    /// The target and the link: `Done`.
    Symlink(Arc<Path>, Arc<Path>),
    /// `Path`.
    ReadLink(Arc<Path>),
    /// `Path`.
    Canonicalize(Arc<Path>),
    /// `Bool`.
    Exists(Arc<Path>),
    /// `Stat`.
    Metadata(Arc<Path>),
    /// `Stat`.
    SymlinkMetadata(Arc<Path>),
    /// Sets the Unix permission bits: `Done`.
    SetPermissions(Arc<Path>, u32),
    /// Fails unless this process has that access: `Done`.
    CheckAccess(Arc<Path>, Access),
    /// Sets the user and the group: `Done`.
    SetOwner(Arc<Path>, Option<u32>, Option<u32>),
    /// The same, for a symbolic link itself: `Done`.
    SetSymlinkOwner(Arc<Path>, Option<u32>, Option<u32>),
    /// Sets when it was last read and last changed: `Done`.
    SetTimes(Arc<Path>, Option<SystemTime>, Option<SystemTime>),
    /// `Entries`.
    ReadDir(Arc<Path>),
    /// With these permission bits, less the umask: `Done`.
    CreateDir(Arc<Path>, u32),
    /// `Done`.
    CreateDirAll(Arc<Path>),
    /// `Done`.
    RemoveDir(Arc<Path>),
    /// `Done`.
    RemoveDirAll(Arc<Path>),
    /// `Done`.
    RemoveFile(Arc<Path>),
    /// Changes the working directory of the process: `Done`.
    SetCurrentDir(Arc<Path>),
    /// `Io`.
    Open(Arc<Path>, OpenFlags),
    /// A call on an open file.
    On(IoId, OpenFileOp),
}

/// A call on an open file. An offset is at most `i64::MAX`; without one, the file's own position is used and moved.
#[derive(Debug)]
#[non_exhaustive]
pub enum OpenFileOp {
    /// Reads once, up to this many bytes: `Bytes`, which are empty at the end.
    Read(Option<u64>, usize),
    /// Writes all of the data: `Sent`.
    Write(Option<u64>, Vec<u8>),
    /// `Number`.
    Seek(SeekFrom),
    /// `Done`.
    SetLen(u64),
    /// `Done`.
    SyncAll,
    /// `Done`.
    SyncData,
    /// `Stat`.
    Metadata,
    /// Sets the Unix permission bits: `Done`.
    SetPermissions(u32),
    /// Sets when it was last read and last changed: `Done`.
    SetTimes(Option<SystemTime>, Option<SystemTime>),
    /// Sets the user and the group: `Done`.
    SetOwner(Option<u32>, Option<u32>),
    /// Releases the id. Calls that are in flight carry on: `Done`.
    Close,
}

/// What [`OpenOptions`](crate::fs::OpenOptions) has been told.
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
