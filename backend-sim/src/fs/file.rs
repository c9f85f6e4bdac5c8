//! An open file, as a loop sees it.

use super::disk::{Change, Disk};
use super::open::Opened;
use super::tree::Inode;
use crate::{codes, errno, lock};
use phaseloop_scheduler::{OpenFile, OpenFlags, Stat};
use std::io::{self, SeekFrom};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub(super) struct File {
    disk: Disk,
    inode: Inode,
    flags: OpenFlags,
    opened: Mutex<Opened>,
}

impl File {
    pub(super) fn new(disk: Disk, opened: Opened) -> Self {
        Self { disk, inode: opened.inode, flags: opened.flags, opened: opened.into() }
    }

    fn is_writable(&self) -> bool {
        self.flags.write || self.flags.append
    }

    fn change(&self, change: Change) -> io::Result<()> {
        self.disk.change(self.inode, change)
    }
}

impl OpenFile for File {
    fn read(&self, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>> {
        match len {
            0 => Ok(Vec::new()),
            _ if !self.flags.read => Err(errno(codes::EBADF)),
            _ => self.disk.tree().read(&mut lock(&self.opened), offset, len),
        }
    }

    fn write(&self, offset: Option<u64>, data: &[u8]) -> io::Result<()> {
        if !self.is_writable() && !data.is_empty() {
            return Err(errno(codes::EBADF));
        }
        self.disk.tree().write(&mut lock(&self.opened), offset, data, self.disk.now())
    }

    fn seek(&self, to: SeekFrom) -> io::Result<u64> {
        let (len, position) = (self.metadata()?.len, &mut lock(&self.opened).position);
        let wanted = match to {
            SeekFrom::Start(wanted) => Some(wanted),
            SeekFrom::Current(by) => position.checked_add_signed(by),
            SeekFrom::End(by) => len.checked_add_signed(by),
        };
        *position = wanted.filter(|&at| at <= i64::MAX as u64).ok_or_else(|| errno(codes::EINVAL))?;
        Ok(*position)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        if !self.is_writable() {
            return Err(errno(codes::EINVAL));
        }
        self.disk.tree().resize(self.inode, len, self.disk.now()).map(drop)
    }

    fn sync(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn metadata(&self) -> io::Result<Stat> {
        Ok(self.disk.tree().nodes[self.inode].stat.clone())
    }

    fn set_permissions(&self, mode: u32) -> io::Result<()> {
        self.change(Change::Mode(mode))
    }

    fn set_times(&self, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        self.change(Change::Times(accessed, modified))
    }

    fn set_owner(&self, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
        self.change(Change::Owner(uid, gid))
    }

    fn close(self: Arc<Self>) -> io::Result<()> {
        Ok(())
    }

    fn is_slow_to_close(&self) -> bool {
        false
    }
}
