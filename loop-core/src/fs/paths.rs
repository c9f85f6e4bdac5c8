//! The calls that take a path.

use super::call::{Call, check_mode};
use super::{Access, DirEntry, Metadata};
use crate::request::Request;
use crate::run::current;
use crate::scheduler::{FileOp, Reply};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// Makes both forms of each call.
macro_rules! path_calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $call:block)*) => {
        pub(super) mod requests {
            use super::*;
            $(
                $(#[$doc])*
                #[track_caller]
                pub fn $name($($argument: $type),*) -> Request<$output> {
                    Call::start($call, &current::get(concat!("fs::", stringify!($name))))
                }
            )*
        }

        pub(super) mod blocking {
            use super::*;
            $(
                $(#[$doc])*
                #[track_caller]
                pub fn $name($($argument: $type),*) -> io::Result<$output> {
                    Call::block($call, &current::get(concat!("fs::blocking::", stringify!($name))))
                }
            )*
        }
    };
}

path_calls! {
    /// Changes the working directory of the process, or of the simulated world. [`canonicalize`] of `.` gives it.
    fn set_current_dir(path: impl AsRef<Path>) -> () {
        Call::new("change to", path, FileOp::SetCurrentDir, |reply, _| reply.into_done())
    }

    /// Reads a whole file.
    fn read(path: impl AsRef<Path>) -> Vec<u8> {
        Call::new("read", path, FileOp::Read, |reply, _| reply.into_bytes())
    }

    /// Reads a whole file, which must be UTF-8.
    fn read_to_string(path: impl AsRef<Path>) -> String {
        Call::new("read", path, FileOp::Read, |reply, _| {
            String::from_utf8(reply.into_bytes()?).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
        })
    }

    /// Writes a whole file, creating it or replacing its content.
    fn write(path: impl AsRef<Path>, data: impl Into<Vec<u8>>) -> () {
        Call::new("write", path, |path| FileOp::Write(path, data.into()), done)
    }

    /// Writes to the end of a file, creating it if need be.
    fn append(path: impl AsRef<Path>, data: impl Into<Vec<u8>>) -> () {
        Call::new("append to", path, |path| FileOp::Append(path, data.into()), done)
    }

    /// Copies the content and the permissions of a file, and gives its size. Copying a file onto itself is an error.
    fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> u64 {
        Call::between("copy", (from, to), FileOp::Copy, |reply, _| reply.into_number())
    }

    /// Moves a file or a directory within one file system, replacing a file that is there.
    fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> () {
        Call::between("rename", (from, to), FileOp::Rename, done)
    }

    /// Gives a file another name.
    fn hard_link(original: impl AsRef<Path>, link: impl AsRef<Path>) -> () {
        Call::between("link", (link, original), |link, original| FileOp::HardLink(original, link), done)
    }

    /// Makes a symbolic link.
    fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> () {
        Call::between("link", (link, target), |link, target| FileOp::Symlink(target, link), done)
    }

    /// Where a symbolic link points.
    fn read_link(path: impl AsRef<Path>) -> PathBuf {
        Call::new("read the link", path, FileOp::ReadLink, |reply, _| reply.into_path())
    }

    /// The absolute form of a path, with every symbolic link resolved.
    fn canonicalize(path: impl AsRef<Path>) -> PathBuf {
        Call::new("resolve", path, FileOp::Canonicalize, |reply, _| reply.into_path())
    }

    /// Whether a path leads to anything. Fails if that cannot be found out.
    fn exists(path: impl AsRef<Path>) -> bool {
        Call::new("look for", path, FileOp::Exists, |reply, _| reply.into_bool())
    }

    /// Describes a file, following symbolic links.
    fn metadata(path: impl AsRef<Path>) -> Metadata {
        Call::new("stat", path, FileOp::Metadata, |reply, _| Metadata::from_reply(reply))
    }

    /// Describes a file, or a symbolic link itself.
    fn symlink_metadata(path: impl AsRef<Path>) -> Metadata {
        Call::new("stat", path, FileOp::SymlinkMetadata, |reply, _| Metadata::from_reply(reply))
    }

    /// Sets the Unix permission bits, such as `0o644`.
    fn set_permissions(path: impl AsRef<Path>, mode: u32) -> () {
        Call::new("set the permissions of", path, |path| FileOp::SetPermissions(path, mode), done)
            .only_if(check_mode(mode))
    }

    /// Fails unless this process may do that with a file.
    fn check_access(path: impl AsRef<Path>, access: Access) -> () {
        Call::new("access", path, |path| FileOp::CheckAccess(path, access), done)
    }

    /// Sets the user and the group that own a file. `None` leaves one as it is.
    fn set_owner(path: impl AsRef<Path>, uid: Option<u32>, gid: Option<u32>) -> () {
        Call::new("set the owner of", path, |path| FileOp::SetOwner(path, uid, gid), done)
    }

    /// Sets the user and the group that own a symbolic link itself.
    fn set_symlink_owner(path: impl AsRef<Path>, uid: Option<u32>, gid: Option<u32>) -> () {
        Call::new("set the owner of", path, |path| FileOp::SetSymlinkOwner(path, uid, gid), done)
    }

    /// Sets when a file was last read and last changed. `None` leaves a time as it is.
    fn set_times(path: impl AsRef<Path>, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> () {
        Call::new("set the times of", path, |path| FileOp::SetTimes(path, accessed, modified), done)
    }

    /// All that a directory holds, sorted by name, without `.` and `..`.
    fn read_dir(path: impl AsRef<Path>) -> Vec<DirEntry> {
        Call::new("list", path, FileOp::ReadDir, DirEntry::sorted)
    }

    /// Creates a directory in one that exists.
    fn create_dir(path: impl AsRef<Path>) -> () {
        Call::new("create the directory", path, |path| FileOp::CreateDir(path, 0o777), done)
    }

    /// Creates a directory with these Unix permission bits, less the umask.
    fn create_dir_with_mode(path: impl AsRef<Path>, mode: u32) -> () {
        Call::new("create the directory", path, |path| FileOp::CreateDir(path, mode), done).only_if(check_mode(mode))
    }

    /// Creates a directory, and those above it, unless they exist.
    fn create_dir_all(path: impl AsRef<Path>) -> () {
        Call::new("create the directory", path, FileOp::CreateDirAll, done)
    }

    /// Removes an empty directory.
    fn remove_dir(path: impl AsRef<Path>) -> () {
        Call::new("remove the directory", path, FileOp::RemoveDir, done)
    }

    /// Removes a directory and all that it holds. Symbolic links are not followed.
    fn remove_dir_all(path: impl AsRef<Path>) -> () {
        Call::new("remove the directory", path, FileOp::RemoveDirAll, done)
    }

    /// Removes a file or a symbolic link.
    fn remove_file(path: impl AsRef<Path>) -> () {
        Call::new("remove", path, FileOp::RemoveFile, done)
    }
}

fn done(reply: Reply, _: &Arc<Path>) -> io::Result<()> {
    reply.into_done()
}
