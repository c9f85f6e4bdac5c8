//! Facts about a file.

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

impl FileType {
    /// Whether it is a regular file.
    pub fn is_file(self) -> bool {
        self == Self::File
    }

    /// Whether it is a directory.
    pub fn is_dir(self) -> bool {
        self == Self::Dir
    }

    /// Whether it is a symbolic link.
    pub fn is_symlink(self) -> bool {
        self == Self::Symlink
    }
}

/// The size of a file system, and how much of it is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskSpace {
    /// How many bytes it can hold.
    pub total: u64,
    /// How many of them are unused.
    pub free: u64,
    /// How many of those a user without privileges may use.
    pub available: u64,
    /// The bytes in one of its blocks.
    pub block_size: u64,
    /// How many files it can hold, or 0 if it has no such limit.
    pub files: u64,
    /// How many more files it can hold.
    pub free_files: u64,
}

/// What a backend knows about a file. Users see it as `fs::Metadata`.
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
    /// When its content or its metadata last changed, if known.
    pub changed: Option<SystemTime>,
    /// The device that it is on.
    pub device: u64,
    /// Its number on that device.
    pub inode: u64,
    /// How many names it has.
    pub links: u64,
    /// Its owner.
    pub uid: u32,
    /// Its group.
    pub gid: u32,
    /// How many units of 512 bytes it takes up.
    pub blocks: u64,
    /// The best size for a read or a write.
    pub block_size: u64,
}

impl Stat {
    /// A file that its owner may read and write, with no known times.
    pub fn new(file_type: FileType, len: u64) -> Self {
        let [modified, accessed, created, changed] = [None; 4];
        Self {
            file_type,
            len,
            mode: 0o644,
            modified,
            accessed,
            created,
            changed,
            device: 0,
            inode: 0,
            links: 1,
            uid: 0,
            gid: 0,
            blocks: len.div_ceil(512),
            block_size: 4096,
        }
    }
}

impl From<&std::fs::Metadata> for Stat {
    fn from(metadata: &std::fs::Metadata) -> Self {
        let [modified, accessed, created] =
            [metadata.modified(), metadata.accessed(), metadata.created()].map(Result::ok);
        let stat = Self { modified, accessed, created, ..Self::new(metadata.file_type().into(), metadata.len()) };
        #[cfg(not(unix))]
        let stat = {
            let mode = if metadata.permissions().readonly() { 0o444 } else { 0o666 };
            Self { mode: if metadata.is_dir() { mode | 0o111 } else { mode }, ..stat }
        };
        #[cfg(unix)]
        let stat = {
            use std::os::unix::fs::MetadataExt;
            let changed = u64::try_from(metadata.ctime())
                .map(|secs| std::time::Duration::new(secs, metadata.ctime_nsec() as u32));
            Self {
                mode: metadata.mode() & 0o7777,
                changed: changed.ok().and_then(|since_epoch| SystemTime::UNIX_EPOCH.checked_add(since_epoch)),
                device: metadata.dev(),
                inode: metadata.ino(),
                links: metadata.nlink(),
                uid: metadata.uid(),
                gid: metadata.gid(),
                blocks: metadata.blocks(),
                block_size: metadata.blksize(),
                ..stat
            }
        };
        stat
    }
}

impl From<std::fs::FileType> for FileType {
    fn from(kind: std::fs::FileType) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::FileTypeExt;
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Dir,
            _ if kind.is_symlink() => Self::Symlink,
            #[cfg(unix)]
            _ if kind.is_fifo() => Self::Fifo,
            #[cfg(unix)]
            _ if kind.is_socket() => Self::Socket,
            #[cfg(unix)]
            _ if kind.is_char_device() => Self::CharDevice,
            #[cfg(unix)]
            _ if kind.is_block_device() => Self::BlockDevice,
            _ => Self::Other,
        }
    }
}
