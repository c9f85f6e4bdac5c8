//! An open file.

use crate::win32::{check, lacks, lock, own};
use phaseloop_scheduler::{FileType, OpenFile, Stat};
use std::fs::{File, FileTimes, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::windows::io::AsRawHandle;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE,
    FILE_TYPE_CHAR, FILE_TYPE_PIPE, FILE_WRITE_ATTRIBUTES, FILE_WRITE_DATA, GetFileInformationByHandle, GetFileType,
    ReOpenFile,
};

pub(crate) struct RealFile {
    file: File,
    /// Windows moves the position even for a call that has an offset, so such a call puts it back under this lock.
    position: Mutex<()>,
}

impl RealFile {
    pub(crate) fn shared(file: File) -> Arc<dyn OpenFile> {
        Arc::new(Self { file, position: Mutex::new(()) })
    }

    fn at<T>(&self, offset: Option<u64>, call: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        let (_position, mut file) = (lock(&self.position), &self.file);
        let Some(offset) = offset else { return call(file) };
        let before = file.stream_position()?;
        let result = file.seek(SeekFrom::Start(offset)).and_then(|_| call(file));
        file.seek(SeekFrom::Start(before)).and(result)
    }

    /// Windows ties some calls to how the file was opened, where Unix does not.
    fn with_right(&self, right: u32, call: impl Fn(&File) -> io::Result<()>) -> io::Result<()> {
        call(&self.file).or_else(|error| {
            if error.kind() != io::ErrorKind::PermissionDenied {
                return Err(error);
            }
            let shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
            // SAFETY: the handle is open, and the call gives a new one.
            let again =
                unsafe { own(ReOpenFile(self.file.as_raw_handle(), right, shared, FILE_FLAG_BACKUP_SEMANTICS)) };
            call(&again.or(Err(error))?.into())
        })
    }
}

impl OpenFile for RealFile {
    fn read(&self, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>> {
        let mut data = Vec::new();
        data.try_reserve_exact(len)?;
        // One read may be short, and more would have to be cleared for nothing.
        data.resize(len.min(16 << 20), 0);
        let count = if len == 0 { 0 } else { self.at(offset, |mut file| file.read(&mut data))? };
        data.truncate(count);
        data.shrink_to_fit();
        Ok(data)
    }

    fn write(&self, offset: Option<u64>, data: &[u8]) -> io::Result<()> {
        self.at(offset, |mut file| file.write_all(data))
    }

    fn seek(&self, position: SeekFrom) -> io::Result<u64> {
        self.at(None, |mut file| file.seek(position))
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        // An empty write shows whether it is open for appending, which lacks the right to shorten it.
        (&self.file).write(&[]).and_then(|_| self.with_right(FILE_WRITE_DATA, |file| file.set_len(len)))
    }

    fn sync(&self, _: bool) -> io::Result<()> {
        self.with_right(FILE_WRITE_DATA, File::sync_all)
    }

    fn metadata(&self) -> io::Result<Stat> {
        describe(&self.file)
    }

    fn set_permissions(&self, mode: u32) -> io::Result<()> {
        let permissions = with_mode(self.file.metadata()?.permissions(), mode);
        self.with_right(FILE_WRITE_ATTRIBUTES, |file| file.set_permissions(permissions.clone()))
    }

    fn set_times(&self, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        let times = accessed.into_iter().fold(FileTimes::new(), FileTimes::set_accessed);
        let times = modified.into_iter().fold(times, FileTimes::set_modified);
        self.with_right(FILE_WRITE_ATTRIBUTES, |file| file.set_times(times))
    }

    fn set_owner(&self, _: Option<u32>, _: Option<u32>) -> io::Result<()> {
        lacks("owners by number")
    }

    /// Closing a handle reports no error of the file system.
    fn close(self: Arc<Self>) -> io::Result<()> {
        Ok(())
    }
}

/// Of all permission bits, Windows has only whether the owner may write.
pub(crate) fn with_mode(mut permissions: Permissions, mode: u32) -> Permissions {
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}

pub(crate) fn describe(file: &File) -> io::Result<Stat> {
    // SAFETY: the handle is open.
    match unsafe { GetFileType(file.as_raw_handle()) } {
        FILE_TYPE_CHAR => return Ok(Stat::new(FileType::CharDevice, 0)),
        FILE_TYPE_PIPE => return Ok(Stat::new(FileType::Fifo, 0)),
        _ => {}
    }
    let (mut stat, mut facts) = (Stat::from(&file.metadata()?), BY_HANDLE_FILE_INFORMATION::default());
    // SAFETY: it fills the structure in.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) })?;
    stat.inode = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
    (stat.device, stat.links) = (facts.dwVolumeSerialNumber.into(), facts.nNumberOfLinks.into());
    Ok(stat)
}
