//! The file calls that a scheduler carries out.

use super::IoId;
use crate::fs::FileType;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

/// A file call. Each variant names the [`Reply`](super::Reply) that it ends with.
#[derive(Debug)]
#[non_exhaustive]
pub enum FileOp {
    /// Reads a whole file, whatever size it claims to have: `Bytes`.
    Read(Arc<Path>),
    /// Creates or truncates a file and writes all of the data: `Done`.
    Write(Arc<Path>, Vec<u8>),
    /// Follows symbolic links: `Stat`.
    Metadata(Arc<Path>),
    /// Resolves a path to an absolute one without links: `Path`.
    Canonicalize(Arc<Path>),
    /// Opens a file for reading: `Io`.
    Open(Arc<Path>),
    /// Reads once from an open file: `Bytes`, which are empty at its end.
    ReadAt {
        /// The open file.
        io: IoId,
        /// At most `i64::MAX`.
        offset: u64,
        /// The most bytes to read.
        len: usize,
    },
    /// Describes an open file: `Stat`.
    MetadataOf(IoId),
}

/// What a scheduler knows about a file. Users see it as [`Metadata`](crate::fs::Metadata).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stat {
    /// What the file is.
    pub file_type: FileType,
    /// Its size in bytes.
    pub len: u64,
    /// Its Unix permission bits.
    pub mode: u32,
    /// When its content last changed, if known.
    pub modified: Option<SystemTime>,
    /// When it was last read, if known.
    pub accessed: Option<SystemTime>,
    /// When it was created, if known.
    pub created: Option<SystemTime>,
}

impl Stat {
    /// A file that its owner may read and write, with no known times.
    pub fn new(file_type: FileType, len: u64) -> Self {
        Self { file_type, len, mode: 0o644, modified: None, accessed: None, created: None }
    }
}
