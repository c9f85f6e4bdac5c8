//! File calls, in their blocking form. Any path may turn out to be a named pipe.

use crate::sigpipe::without_sigpipe;
use crate::{cached, invalid, uninterrupted};
use phaseloop_core::fs::{Access, FileType};
use phaseloop_core::scheduler::{FileOp, OpenFileOp, OpenFlags, Reply, Stat, unsupported};
use rustix::buffer::spare_capacity;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};
use std::fs::{self, File, FileTimes, Metadata, OpenOptions, Permissions};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::fs::{chown, fchown, lchown};
use std::path::Path;
use std::time::SystemTime;

pub(crate) fn on_path(op: FileOp) -> io::Result<Reply> {
    match op {
        FileOp::Read(path) => read_whole(&path).map(Reply::Bytes),
        FileOp::Write(path, data) => without_sigpipe(|| fs::write(path, data)).map(done),
        FileOp::Append(path, data) => {
            let mut file = File::options().append(true).create(true).open(path)?;
            without_sigpipe(|| file.write_all(&data)).map(done)
        }
        FileOp::Copy(from, to) => copy(&from, &to).map(Reply::Number),
        FileOp::Rename(from, to) => fs::rename(from, to).map(done),
        FileOp::HardLink(original, link) => fs::hard_link(original, link).map(done),
        FileOp::Symlink(target, link) => std::os::unix::fs::symlink(target, link).map(done),
        FileOp::ReadLink(path) => fs::read_link(path).map(Reply::Path),
        FileOp::Canonicalize(path) => fs::canonicalize(path).map(Reply::Path),
        FileOp::Exists(path) => fs::exists(path).map(Reply::Bool),
        FileOp::Metadata(path) => fs::metadata(path).map(describe),
        FileOp::SymlinkMetadata(path) => fs::symlink_metadata(path).map(describe),
        FileOp::SetPermissions(path, mode) => fs::set_permissions(path, Permissions::from_mode(mode)).map(done),
        FileOp::CheckAccess(path, access) => check_access(&path, access).map(done),
        FileOp::SetOwner(path, uid, gid) => chown(path, uid, gid).map(done),
        FileOp::SetSymlinkOwner(path, uid, gid) => lchown(path, uid, gid).map(done),
        FileOp::SetTimes(path, accessed, modified) => set_times(&path, accessed, modified).map(done),
        FileOp::ReadDir(path) => list(&path),
        FileOp::CreateDir(path, mode) => fs::DirBuilder::new().mode(mode).create(path).map(done),
        FileOp::CreateDirAll(path) => fs::create_dir_all(path).map(done),
        FileOp::RemoveDir(path) => fs::remove_dir(path).map(done),
        FileOp::RemoveDirAll(path) => fs::remove_dir_all(path).map(done),
        FileOp::SetCurrentDir(path) => std::env::set_current_dir(path).map(done),
        FileOp::RemoveFile(path) => fs::remove_file(path).map(done),
        _ => Err(unsupported("Unix", "this file call")),
    }
}

pub(crate) fn on_file(mut file: &File, op: OpenFileOp) -> io::Result<Reply> {
    match op {
        OpenFileOp::Read(offset, len) => read(file, offset, len).map(Reply::Bytes),
        OpenFileOp::Write(offset, data) => {
            match offset {
                Some(offset) => file.write_all_at(&data, offset)?,
                None => without_sigpipe(|| file.write_all(&data))?,
            }
            Ok(Reply::Sent { count: data.len(), data })
        }
        OpenFileOp::Seek(position) => file.seek(position).map(Reply::Number),
        OpenFileOp::SetLen(len) => file.set_len(len).map(done),
        OpenFileOp::SyncAll => file.sync_all().map(done),
        OpenFileOp::SyncData => file.sync_data().map(done),
        OpenFileOp::Metadata => file.metadata().map(describe),
        OpenFileOp::SetPermissions(mode) => file.set_permissions(Permissions::from_mode(mode)).map(done),
        OpenFileOp::SetTimes(accessed, modified) => {
            let times = accessed.into_iter().fold(FileTimes::new(), FileTimes::set_accessed);
            file.set_times(modified.into_iter().fold(times, FileTimes::set_modified)).map(done)
        }
        OpenFileOp::SetOwner(uid, gid) => fchown(file, uid, gid).map(done),
        // The last share of the file is dropped with this call.
        OpenFileOp::Close => Ok(Reply::Done),
        _ => Err(unsupported("Unix", "this file call")),
    }
}

fn done((): ()) -> Reply {
    Reply::Done
}

pub(crate) fn open(path: &Path, flags: OpenFlags) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(flags.read).write(flags.write).append(flags.append).truncate(flags.truncate);
    options.create(flags.create).create_new(flags.create_new).custom_flags(flags.custom_flags);
    options.mode(flags.mode.unwrap_or(0o666)).open(path)
}

fn check_access(path: &Path, Access { read, write, execute }: Access) -> io::Result<()> {
    use rustix::fs::Access as Bits;
    let wanted = [(read, Bits::READ_OK), (write, Bits::WRITE_OK), (execute, Bits::EXEC_OK)];
    Ok(rustix::fs::access(path, wanted.into_iter().filter_map(|(is_wanted, bit)| is_wanted.then_some(bit)).collect())?)
}

fn set_times(path: &Path, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
    let native = |time: Option<SystemTime>| match time.map(|time| time.duration_since(SystemTime::UNIX_EPOCH)) {
        None => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }),
        Some(Ok(after)) => Timespec::try_from(after),
        Some(Err(before)) => Timespec::try_from(before.duration()).map(|before| -before),
    };
    let native = |time| native(time).map_err(|_| invalid("the time is out of range"));
    let times = Timestamps { last_access: native(accessed)?, last_modification: native(modified)? };
    Ok(utimensat(CWD, path, &times, AtFlags::empty())?)
}

fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut data) = (File::open(path)?, Vec::new());
    let metadata = file.metadata()?;
    cached::learn(path, &file, &metadata);
    data.try_reserve_exact(metadata.len().try_into().unwrap_or(usize::MAX))?;
    // Read directly, a `File` would ask for its size again.
    file.take(u64::MAX).read_to_end(&mut data)?;
    Ok(data)
}

pub(crate) fn read(file: &File, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    if len == 0 {
        return Ok(data);
    }
    data.try_reserve_exact(len)?;
    uninterrupted(|| match offset {
        Some(offset) => rustix::io::pread(file, spare_capacity(&mut data), offset),
        None => rustix::io::read(file, spare_capacity(&mut data)),
    })?;
    data.shrink_to_fit();
    Ok(data)
}

fn copy(from: &Path, to: &Path) -> io::Result<u64> {
    let identity = |path: &Path| path.metadata().map(|metadata| (metadata.dev(), metadata.ino()));
    // std would empty the file.
    if identity(to).ok() == Some(identity(from)?) {
        return Err(invalid("they are the same file"));
    }
    fs::copy(from, to)
}

fn list(dir: &Path) -> io::Result<Reply> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        match entry.file_type() {
            // Removed meanwhile, on a file system that does not list types.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            kind => entries.push((entry.file_name(), FileType::from(kind?))),
        }
    }
    Ok(Reply::Entries(entries))
}

fn describe(metadata: Metadata) -> Reply {
    Reply::Stat(Box::new(Stat::from(&metadata)))
}
