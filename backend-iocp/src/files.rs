//! File calls, in their blocking form. They go through std, which gives a long path the prefix that it needs.

use crate::open_file::{RealFile, describe, with_mode};
use crate::watch::Subtree;
use crate::win32::{check, invalid, is_wine, lacks, wide};
use phaseloop_scheduler::{Access, DiskSpace, FileSystem, FileType, OpenFile, OpenFlags, Stat, WatchSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_READONLY, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_WRITE_ATTRIBUTES,
    GetDiskFreeSpaceExW,
};

pub(crate) struct RealFiles;

/// Opens a file or a directory, but not its content.
fn open_for(access: u32, path: &Path, follows_link: bool) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | if follows_link { 0 } else { FILE_FLAG_OPEN_REPARSE_POINT };
    File::options().access_mode(access).custom_flags(flags).open(path)
}

/// Windows denies access where other systems say what is wrong.
fn unless_directory<T>(path: &Path, result: io::Result<T>) -> io::Result<T> {
    result.map_err(|error| {
        if error.kind() == io::ErrorKind::PermissionDenied && path.is_dir() {
            io::ErrorKind::IsADirectory.into()
        } else {
            error
        }
    })
}

impl FileSystem for RealFiles {
    fn open(&self, path: &Path, flags: OpenFlags) -> io::Result<Arc<dyn OpenFile>> {
        let mut options = File::options();
        options.read(flags.read).write(flags.write).append(flags.append).truncate(flags.truncate);
        options.create(flags.create).create_new(flags.create_new).custom_flags(flags.custom_flags as u32);
        if flags.mode.is_some_and(|mode| mode & 0o200 == 0) {
            options.attributes(FILE_ATTRIBUTE_READONLY);
        }
        unless_directory(path, options.open(path)).map(RealFile::shared)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        unless_directory(path, fs::read(path))
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<u64> {
        let source = self.metadata(from, true)?;
        if !source.file_type.is_file() {
            return Err(invalid("it is not a regular file"));
        } else if self
            .metadata(to, true)
            .is_ok_and(|other| other.inode != 0 && (other.device, other.inode) == (source.device, source.inode))
        {
            return Err(invalid("they are the same file"));
        }
        // Not every file system reports progress, which is where std has its count from.
        unless_directory(to, fs::copy(from, to)).and_then(|_| Ok(fs::metadata(to)?.len()))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn hard_link(&self, original: &Path, link: &Path) -> io::Result<()> {
        fs::hard_link(original, link)
    }

    fn symlink(&self, target: &Path, link: &Path) -> io::Result<()> {
        // Windows follows no link that has `/` in it.
        let target = &PathBuf::from_iter(target.components());
        if link.with_file_name("").join(target).is_dir() {
            symlink_dir(target, link)
        } else {
            symlink_file(target, link)
        }
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn metadata(&self, path: &Path, follows_link: bool) -> io::Result<Stat> {
        // std can describe a file that no one may open, but without its number.
        let from_listing =
            |_| if follows_link { fs::metadata(path) } else { fs::symlink_metadata(path) }.map(|it| Stat::from(&it));
        open_for(0, path, follows_link).and_then(|file| describe(&file)).or_else(from_listing)
    }

    /// Like libuv, it looks only at the attribute for read-only files.
    fn check_access(&self, path: &Path, access: Access) -> io::Result<()> {
        let metadata = fs::metadata(path)?;
        if access.write && metadata.is_file() && metadata.permissions().readonly() {
            Err(io::ErrorKind::PermissionDenied.into())
        } else {
            Ok(())
        }
    }

    fn set_permissions(&self, path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, with_mode(fs::metadata(path)?.permissions(), mode))
    }

    fn set_owner(&self, _: &Path, _: bool, _: Option<u32>, _: Option<u32>) -> io::Result<()> {
        lacks("owners by number")
    }

    fn set_times(&self, path: &Path, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        RealFile::shared(open_for(FILE_WRITE_ATTRIBUTES, path, true)?).set_times(accessed, modified)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        fs::read_dir(path)?
            .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.into()))))
            .collect()
    }

    fn create_dir(&self, path: &Path, _: u32) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn create_dir_all(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn remove_dir(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn remove_dir_all(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir_all(path)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(path) {
            Err(_) if path.symlink_metadata().is_ok_and(|it| it.file_type().is_symlink_dir()) => fs::remove_dir(path),
            removed => unless_directory(path, removed),
        }
    }

    fn set_current_dir(&self, path: &Path) -> io::Result<()> {
        std::env::set_current_dir(path)
    }

    fn create_temp_dir(&self, prefix: &Path) -> io::Result<PathBuf> {
        loop {
            let mut path = prefix.to_owned();
            path.as_mut_os_string().push(String::from_iter((0..6).map(|_| fastrand::alphanumeric())));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => return created.map(|()| path),
            }
        }
    }

    fn disk_space(&self, path: &Path) -> io::Result<DiskSpace> {
        let (mut folder, mut space) = (fs::canonicalize(path)?, DiskSpace::default());
        if !folder.is_dir() {
            folder.pop();
        }
        let name = wide(folder.join(""))?;
        // SAFETY: the name ends with a zero, and the call writes the three numbers.
        check(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut space.available, &mut space.total, &mut space.free) })?;
        space.block_size = 4096;
        Ok(space)
    }

    fn watch_set(&self, is_recursive: bool) -> io::Result<Arc<dyn WatchSet>> {
        if is_recursive && is_wine() {
            return lacks("watching a tree under Wine, which misses the folders that are there already");
        }
        Ok(Arc::new(Subtree::new(is_recursive)))
    }
}
