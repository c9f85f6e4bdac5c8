//! Facts about a file. These are our own types because a simulator cannot build those of std.

use crate::scheduler::{Reply, Stat};
use std::io;
use std::time::SystemTime;

/// What a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileType {
    /// A regular file.
    File,
    /// A directory.
    Dir,
    /// A symbolic link.
    Symlink,
    /// A named pipe.
    Fifo,
    /// A Unix socket.
    Socket,
    /// A character device, such as a terminal.
    CharDevice,
    /// A block device, such as a disk.
    BlockDevice,
    /// None of the above.
    Other,
}

/// What is to be done with a file. The default asks only that it exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the three permission bits")]
pub struct Access {
    pub read: bool,
    pub write: bool,
    pub execute: bool,
}

/// Facts about a file.
#[derive(Clone, Debug)]
pub struct Metadata(Box<Stat>);

impl Metadata {
    pub(super) fn from_reply(reply: Reply) -> io::Result<Self> {
        reply.into_stat().map(Self)
    }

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
