//! The calls that take a path.

use super::call::{Action, PathCall, check_mode};
use super::{DirEntry, Metadata};
use crate::read_all::to_text;
use phaseloop_core::Request;
use phaseloop_core::internal::current;
use phaseloop_scheduler::{Access, Cached, DiskSpace, FileSystem, OpenFlags};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Makes both forms of each call. What follows `then` turns the backend's answer into the output, on the loop's thread.
macro_rules! path_calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $call:block $(then $decode:expr;)?)*) => {
        pub(super) mod requests {
            use super::*;
            $(
                $(#[$doc])*
                #[track_caller]
                pub fn $name($($argument: $type),*) -> Request<$output> {
                    $call.start(&current(concat!("fs::", stringify!($name))), stringify!($name), decoder!($($decode)?))
                }
            )*
        }

        pub(super) mod blocking {
            use super::*;
            $(
                $(#[$doc])*
                #[track_caller]
                pub fn $name($($argument: $type),*) -> io::Result<$output> {
                    $call.block(&current(concat!("fs::blocking::", stringify!($name))), decoder!($($decode)?))
                }
            )*
        }
    };
}

macro_rules! decoder {
    () => {
        |raw, _: &Action| Ok(raw)
    };
    ($decode:expr) => {
        |raw, _: &Action| $decode(raw)
    };
}

path_calls! {
    /// Changes the working directory of the process, or of the simulated world. [`canonicalize`] of `.` gives it.
    fn set_current_dir(path: impl AsRef<Path>) -> () {
        PathCall::change("change to", path, |files, it| files.set_current_dir(&it.path))
    }

    /// Reads a whole file.
    fn read(path: impl AsRef<Path>) -> Vec<u8> {
        PathCall::query("read", path, |files, it| files.read(&it.path)).or_cached(|files, path| files.read_cached(path))
    }

    /// Reads a whole file, which must be UTF-8.
    fn read_to_string(path: impl AsRef<Path>) -> String {
        PathCall::query("read", path, |files, it| files.read(&it.path)).or_cached(|files, path| files.read_cached(path))
    } then to_text;

    /// Writes a whole file, creating it or replacing its content.
    fn write(path: impl AsRef<Path>, data: impl Into<Vec<u8>>) -> () {
        let data = data.into();
        PathCall::change("write", path, move |files, it| write_whole(files, &it.path, &data, false))
    }

    /// Writes to the end of a file, creating it if need be.
    fn append(path: impl AsRef<Path>, data: impl Into<Vec<u8>>) -> () {
        let data = data.into();
        PathCall::change("append to", path, move |files, it| write_whole(files, &it.path, &data, true))
    }

    /// Copies the content and the permissions of a file, and gives its size. Copying a file onto itself is an error.
    fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> u64 {
        PathCall::change("copy", from, |files, it| files.copy(&it.path, it.to())).to(to)
    }

    /// Moves a file or a directory within one file system, replacing a file that is there.
    fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> () {
        PathCall::change("rename", from, |files, it| files.rename(&it.path, it.to())).to(to)
    }

    /// Gives a file another name.
    fn hard_link(original: impl AsRef<Path>, link: impl AsRef<Path>) -> () {
        PathCall::change("link", link, |files, it| files.hard_link(it.to(), &it.path)).to(original)
    }

    /// Makes a symbolic link.
    fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> () {
        PathCall::change("link", link, |files, it| files.symlink(it.to(), &it.path)).to(target)
    }

    /// Where a symbolic link points.
    fn read_link(path: impl AsRef<Path>) -> PathBuf {
        PathCall::query("read the link", path, |files, it| files.read_link(&it.path))
    }

    /// The absolute form of a path, with every symbolic link resolved.
    fn canonicalize(path: impl AsRef<Path>) -> PathBuf {
        PathCall::query("resolve", path, |files, it| files.canonicalize(&it.path))
    }

    /// Whether a path leads to anything. Fails if that cannot be found out.
    fn exists(path: impl AsRef<Path>) -> bool {
        PathCall::query("look for", path, |files, it| match files.metadata(&it.path, true) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            found => found.map(|_| true),
        })
    }

    /// Describes a file, following symbolic links.
    fn metadata(path: impl AsRef<Path>) -> Metadata {
        PathCall::query("stat", path, |files, it| files.metadata(&it.path, true).map(Box::new))
            .or_cached(|files, path| files.metadata_cached(path, true).map(|stat| Cached::Finished(stat.into())))
    } then |stat| Ok(Metadata(stat));

    /// Describes a file, or a symbolic link itself.
    fn symlink_metadata(path: impl AsRef<Path>) -> Metadata {
        PathCall::query("stat", path, |files, it| files.metadata(&it.path, false).map(Box::new))
            .or_cached(|files, path| files.metadata_cached(path, false).map(|stat| Cached::Finished(stat.into())))
    } then |stat| Ok(Metadata(stat));

    /// Sets the Unix permission bits, such as `0o644`.
    fn set_permissions(path: impl AsRef<Path>, mode: u32) -> () {
        PathCall::change("set the permissions of", path, move |files, it| files.set_permissions(&it.path, mode))
            .only_if(check_mode(mode))
    }

    /// Fails unless this process may do that with a file.
    fn check_access(path: impl AsRef<Path>, access: Access) -> () {
        PathCall::query("access", path, move |files, it| files.check_access(&it.path, access))
    }

    /// Sets the user and the group that own a file. `None` leaves one as it is.
    fn set_owner(path: impl AsRef<Path>, uid: Option<u32>, gid: Option<u32>) -> () {
        PathCall::change("set the owner of", path, move |files, it| files.set_owner(&it.path, true, uid, gid))
    }

    /// Sets the user and the group that own a symbolic link itself.
    fn set_symlink_owner(path: impl AsRef<Path>, uid: Option<u32>, gid: Option<u32>) -> () {
        PathCall::change("set the owner of", path, move |files, it| files.set_owner(&it.path, false, uid, gid))
    }

    /// Sets when a file was last read and last changed. `None` leaves a time as it is.
    fn set_times(path: impl AsRef<Path>, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> () {
        PathCall::change("set the times of", path, move |files, it| files.set_times(&it.path, accessed, modified))
    }

    /// All that a directory holds, sorted by name, without `.` and `..`.
    fn read_dir(path: impl AsRef<Path>) -> Vec<DirEntry> {
        PathCall::query("list", path, |files, it| Ok(DirEntry::sorted(files.read_dir(&it.path)?, &it.path)))
    }

    /// Creates a directory in one that exists.
    fn create_dir(path: impl AsRef<Path>) -> () {
        PathCall::change("create the directory", path, |files, it| files.create_dir(&it.path, 0o777))
    }

    /// Creates a directory with these Unix permission bits, less the umask.
    fn create_dir_with_mode(path: impl AsRef<Path>, mode: u32) -> () {
        PathCall::change("create the directory", path, move |files, it| files.create_dir(&it.path, mode))
            .only_if(check_mode(mode))
    }

    /// Creates a directory, and those above it, unless they exist.
    fn create_dir_all(path: impl AsRef<Path>) -> () {
        PathCall::change("create the directory", path, |files, it| files.create_dir_all(&it.path))
    }

    /// Creates a directory that only its owner may use, whose path is `prefix` and six random characters. Nothing removes it.
    #[doc(alias = "mkdtemp")]
    fn create_temp_dir(prefix: impl AsRef<Path>) -> PathBuf {
        PathCall::change("create a directory that starts with", prefix, |files, it| files.create_temp_dir(&it.path))
    }

    /// The size and the free space of the file system that a path is on.
    #[doc(alias = "statfs")]
    fn disk_space(path: impl AsRef<Path>) -> DiskSpace {
        PathCall::query("get the disk space at", path, |files, it| files.disk_space(&it.path))
    }

    /// Removes an empty directory.
    fn remove_dir(path: impl AsRef<Path>) -> () {
        PathCall::change("remove the directory", path, |files, it| files.remove_dir(&it.path))
    }

    /// Removes a directory and all that it holds. Symbolic links are not followed.
    fn remove_dir_all(path: impl AsRef<Path>) -> () {
        PathCall::change("remove the directory", path, |files, it| files.remove_dir_all(&it.path))
    }

    /// Removes a file or a symbolic link.
    fn remove_file(path: impl AsRef<Path>) -> () {
        PathCall::change("remove", path, |files, it| files.remove_file(&it.path))
    }
}

/// Some file systems report that the disk is full only when the file is closed.
fn write_whole(files: &dyn FileSystem, path: &Path, data: &[u8], appends: bool) -> io::Result<()> {
    let mut flags = OpenFlags::default();
    (flags.write, flags.create, flags.append, flags.truncate) = (true, true, appends, !appends);
    let file = files.open(path, flags)?;
    file.write(None, data).and_then(|()| file.close())
}
