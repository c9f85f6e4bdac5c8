//! Facts about a file. These are our own types because a simulator cannot build those of std.

use phaseloop_scheduler::{FileType, Stat};
use std::time::SystemTime;

/// Facts about a file.
#[derive(Clone, Debug)]
pub struct Metadata(pub(super) Box<Stat>);

impl Metadata {
    /// What the file is.
    pub fn file_type(&self) -> FileType {
        self.0.file_type
    }

    /// Whether it is a regular file.
    pub fn is_file(&self) -> bool {
        self.0.file_type == FileType::File
    }

    /// Whether it is a directory.
    pub fn is_dir(&self) -> bool {
        self.0.file_type == FileType::Dir
    }

    /// Whether it is a symbolic link.
    pub fn is_symlink(&self) -> bool {
        self.0.file_type == FileType::Symlink
    }

    /// Its size in bytes.
    #[expect(clippy::len_without_is_empty, reason = "a file of size zero can have content")]
    pub fn len(&self) -> u64 {
        self.0.len
    }

    /// Its Unix permission bits, such as `0o644`.
    pub fn mode(&self) -> u32 {
        self.0.mode
    }

    /// When its content last changed, if the file system keeps that.
    pub fn modified(&self) -> Option<SystemTime> {
        self.0.modified
    }

    /// When it was last read, if the file system keeps that.
    pub fn accessed(&self) -> Option<SystemTime> {
        self.0.accessed
    }

    /// When it was created, if the file system keeps that.
    pub fn created(&self) -> Option<SystemTime> {
        self.0.created
    }

    /// When its content or its metadata last changed, if the file system keeps that.
    pub fn changed(&self) -> Option<SystemTime> {
        self.0.changed
    }

    /// The device that it is on.
    pub fn device(&self) -> u64 {
        self.0.device
    }

    /// Its number on that device.
    pub fn inode(&self) -> u64 {
        self.0.inode
    }

    /// How many names it has.
    pub fn links(&self) -> u64 {
        self.0.links
    }

    /// The user who owns it.
    pub fn uid(&self) -> u32 {
        self.0.uid
    }

    /// Its group.
    pub fn gid(&self) -> u32 {
        self.0.gid
    }

    /// How many units of 512 bytes it takes up.
    pub fn blocks(&self) -> u64 {
        self.0.blocks
    }

    /// The best size for a read or a write.
    pub fn block_size(&self) -> u64 {
        self.0.block_size
    }
}
