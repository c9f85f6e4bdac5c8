//! File calls, in their blocking form. Any path may turn out to be a named pipe.

#[cfg(target_os = "linux")]
use crate::cached;
use crate::disks::{self, Disk};
use crate::sigpipe::without_sigpipe;
use crate::{invalid, uninterrupted};
use phaseloop_scheduler::{Access, DiskSpace, FileSystem, FileType, OpenFile, OpenFlags, Stat};
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};
use std::ffi::OsString;
use std::fs::{self, File, FileTimes, Metadata, OpenOptions, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, chown, fchown, lchown};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub(crate) struct RealFiles;

impl FileSystem for RealFiles {
    fn open(&self, path: &Path, flags: OpenFlags) -> io::Result<Arc<dyn OpenFile>> {
        let mut options = OpenOptions::new();
        options.read(flags.read).write(flags.write).append(flags.append).truncate(flags.truncate);
        options.create(flags.create).create_new(flags.create_new).custom_flags(flags.custom_flags);
        let file = options.mode(flags.mode.unwrap_or(0o666)).open(path)?;
        let disk = disks::learn(file.as_fd());
        // Such flags as `O_DIRECT` make even a read that is told not to wait go to the disk.
        let is_cached = disk == Disk::Local && flags.read && flags.custom_flags & !HARMLESS_FLAGS == 0;
        Ok(Arc::new(RealFile {
            is_cached: is_cached && file.metadata().is_ok_and(|it| it.is_file()),
            file,
            disk,
            is_adopted: false,
        }))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (file, mut data) = (File::open(path)?, Vec::new());
        let metadata = file.metadata().inspect(|metadata| learn_from(path, metadata))?;
        data.try_reserve_exact(metadata.len().try_into().unwrap_or(usize::MAX))?;
        // Read directly, a `File` would ask for its size again.
        file.take(u64::MAX).read_to_end(&mut data).map(|_| data)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<u64> {
        let (mut source, identity) = (File::open(from)?, |metadata: &Metadata| (metadata.dev(), metadata.ino()));
        let metadata = source.metadata()?;
        if !metadata.is_file() {
            return Err(invalid("it is not a regular file"));
        } else if to.metadata().is_ok_and(|other| identity(&other) == identity(&metadata)) {
            return Err(invalid("they are the same file"));
        }
        let copy = File::options().write(true).create(true).truncate(true).mode(metadata.mode()).open(to)?;
        if copy.metadata()?.is_file() {
            copy.set_permissions(metadata.permissions())?;
        }
        let len = without_sigpipe(copy.as_fd(), || io::copy(&mut source, &mut &copy))?;
        close(copy).map(|()| len)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn hard_link(&self, original: &Path, link: &Path) -> io::Result<()> {
        fs::hard_link(original, link)
    }

    fn symlink(&self, target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn metadata(&self, path: &Path, follows_link: bool) -> io::Result<Stat> {
        let metadata = if follows_link { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
        if !metadata.is_symlink() {
            learn_from(path, &metadata);
        }
        Ok(Stat::from(&metadata))
    }

    fn check_access(&self, path: &Path, Access { read, write, execute }: Access) -> io::Result<()> {
        use rustix::fs::Access as Bits;
        let wanted = [(read, Bits::READ_OK), (write, Bits::WRITE_OK), (execute, Bits::EXEC_OK)];
        Ok(rustix::fs::access(
            path,
            wanted.into_iter().filter_map(|(is_wanted, bit)| is_wanted.then_some(bit)).collect(),
        )?)
    }

    fn set_permissions(&self, path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(mode))
    }

    fn set_owner(&self, path: &Path, follows_link: bool, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
        if follows_link { chown(path, uid, gid) } else { lchown(path, uid, gid) }
    }

    fn set_times(&self, path: &Path, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        let native = |time: Option<SystemTime>| match time.map(|time| time.duration_since(SystemTime::UNIX_EPOCH)) {
            None => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }),
            Some(Ok(after)) => Timespec::try_from(after),
            Some(Err(before)) => Timespec::try_from(before.duration()).map(|before| -before),
        };
        let native = |time| native(time).map_err(|_| invalid("the time is out of range"));
        let times = Timestamps { last_access: native(accessed)?, last_modification: native(modified)? };
        Ok(utimensat(CWD, path, &times, AtFlags::empty())?)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let mut entries = Vec::new();
        for entry in uninterrupted(|| fs::read_dir(path))? {
            let entry = entry?;
            match entry.file_type() {
                // Removed meanwhile, on a file system that does not list types.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                kind => entries.push((entry.file_name(), FileType::from(kind?))),
            }
        }
        Ok(entries)
    }

    fn create_dir(&self, path: &Path, mode: u32) -> io::Result<()> {
        fs::DirBuilder::new().mode(mode).create(path)
    }

    fn create_dir_all(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn remove_dir(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn remove_dir_all(&self, path: &Path) -> io::Result<()> {
        uninterrupted(|| fs::remove_dir_all(path))
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn set_current_dir(&self, path: &Path) -> io::Result<()> {
        std::env::set_current_dir(path)
    }

    fn create_temp_dir(&self, prefix: &Path) -> io::Result<PathBuf> {
        Ok(nix::unistd::mkdtemp(&*[prefix.as_os_str(), "XXXXXX".as_ref()].join(std::ffi::OsStr::new("")))?)
    }

    fn disk_space(&self, path: &Path) -> io::Result<DiskSpace> {
        let (facts, mut space) = (uninterrupted(|| rustix::fs::statvfs(path))?, DiskSpace::default());
        [space.total, space.free, space.available] =
            [facts.f_blocks, facts.f_bfree, facts.f_bavail].map(|blocks| blocks.saturating_mul(facts.f_frsize));
        (space.block_size, space.files, space.free_files) = (facts.f_frsize, facts.f_files, facts.f_ffree);
        Ok(space)
    }

    #[cfg(target_os = "linux")]
    fn watch_set(&self, _: bool) -> io::Result<Arc<dyn phaseloop_scheduler::WatchSet>> {
        Ok(Arc::new(crate::inotify::Inotify::new()?))
    }
}

const HARMLESS_FLAGS: i32 = libc::O_CREAT | libc::O_EXCL | libc::O_TRUNC | libc::O_APPEND | libc::O_NOFOLLOW;

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn learn_from(path: &Path, metadata: &Metadata) {
    #[cfg(target_os = "linux")]
    cached::learn_from(path, metadata.dev());
}

/// std drops the error, which is how a network file system says that the data was not saved.
fn close(file: File) -> io::Result<()> {
    match nix::unistd::close(file) {
        // The descriptor is closed all the same.
        Err(nix::Error::EINTR | nix::Error::EINPROGRESS) => Ok(()),
        closed => Ok(closed?),
    }
}

pub(crate) struct RealFile {
    file: File,
    disk: Disk,
    /// Whether it is a regular file whose reads can be told not to wait.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    is_cached: bool,
    /// Whether to wait all the same if it is non-blocking, since that is then some other user's choice.
    is_adopted: bool,
}

impl RealFile {
    pub(crate) fn adopt(fd: OwnedFd) -> Self {
        let is_stored = disks::file_type(fd.as_fd()).is_ok_and(|file_type| file_type.is_file());
        Self {
            disk: if is_stored { disks::recall(fd.as_fd()) } else { Disk::Virtual },
            file: fd.into(),
            is_cached: false,
            is_adopted: true,
        }
    }

    fn waiting_for<T, E: Into<io::Error>>(
        &self,
        ready: PollFlags,
        mut call: impl FnMut() -> Result<T, E>,
    ) -> io::Result<T> {
        loop {
            match uninterrupted(&mut call) {
                Err(error) if self.is_adopted && error.kind() == io::ErrorKind::WouldBlock => {
                    uninterrupted(|| poll(&mut [PollFd::new(&self.file, ready)], None))?;
                }
                result => return result,
            }
        }
    }
}

impl AsFd for RealFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl OpenFile for RealFile {
    fn read(&self, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>> {
        let mut data = Vec::new();
        if len == 0 {
            return Ok(data);
        }
        data.try_reserve_exact(len)?;
        self.waiting_for(PollFlags::IN, || match offset {
            Some(offset) => rustix::io::pread(&self.file, spare_capacity(&mut data), offset),
            None => rustix::io::read(&self.file, spare_capacity(&mut data)),
        })?;
        data.shrink_to_fit();
        Ok(data)
    }

    fn write(&self, offset: Option<u64>, mut data: &[u8]) -> io::Result<()> {
        let Some(offset) = offset else {
            return without_sigpipe(self.as_fd(), || {
                while !data.is_empty() {
                    match self.waiting_for(PollFlags::OUT, || (&self.file).write(data))? {
                        0 => return Err(io::ErrorKind::WriteZero.into()),
                        count => data = &data[count..],
                    }
                }
                Ok(())
            });
        };
        self.file.write_all_at(data, offset)
    }

    fn seek(&self, position: SeekFrom) -> io::Result<u64> {
        (&self.file).seek(position)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        self.file.set_len(len)
    }

    fn sync(&self, with_metadata: bool) -> io::Result<()> {
        if with_metadata { self.file.sync_all() } else { self.file.sync_data() }
    }

    fn metadata(&self) -> io::Result<Stat> {
        Ok(Stat::from(&self.file.metadata()?))
    }

    fn set_permissions(&self, mode: u32) -> io::Result<()> {
        self.file.set_permissions(Permissions::from_mode(mode))
    }

    fn set_times(&self, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        let times = accessed.into_iter().fold(FileTimes::new(), FileTimes::set_accessed);
        self.file.set_times(modified.into_iter().fold(times, FileTimes::set_modified))
    }

    fn set_owner(&self, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
        fchown(&self.file, uid, gid)
    }

    /// Closing any duplicate makes the file system save what it has, so that is how a shared file gets its verdict.
    fn close(self: Arc<Self>) -> io::Result<()> {
        match Arc::try_unwrap(self) {
            Ok(last) => close(last.file),
            Err(shared) if shared.is_slow_to_close() => close(shared.file.try_clone()?),
            Err(_) => Ok(()),
        }
    }

    fn is_slow_to_close(&self) -> bool {
        self.disk == Disk::MayWait
    }

    #[cfg(target_os = "linux")]
    fn read_cached(&self, offset: Option<u64>, len: usize) -> Option<Vec<u8>> {
        self.is_cached.then(|| cached::read(&self.file, offset, len))?
    }

    fn fd(&self) -> Option<BorrowedFd<'_>> {
        Some(self.as_fd())
    }
}
