//! The standard streams as files. Each is a pipe, and the input is empty.

use crate::{codes, errno, lock};
use phaseloop_scheduler::{FileType, OpenFile, Stat};
use std::io::{self, SeekFrom};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// Output with the number of its stream. Showing it runs user code, which the loop does outside the world's lock.
pub(crate) type Printed = Arc<Mutex<Vec<(u8, Vec<u8>)>>>;

pub(crate) struct StandardFile {
    pub(crate) number: u8,
    pub(crate) printed: Printed,
}

impl OpenFile for StandardFile {
    fn read(&self, offset: Option<u64>, _: usize) -> io::Result<Vec<u8>> {
        if self.number == 0 && offset.is_none() { Ok(Vec::new()) } else { Err(errno(codes::ESPIPE)) }
    }

    fn write(&self, offset: Option<u64>, data: &[u8]) -> io::Result<()> {
        if self.number == 0 || offset.is_some() {
            return Err(errno(codes::ESPIPE));
        }
        lock(&self.printed).push((self.number, data.into()));
        Ok(())
    }

    fn metadata(&self) -> io::Result<Stat> {
        Ok(Stat::new(FileType::Fifo, 0))
    }

    fn close(self: Arc<Self>) -> io::Result<()> {
        Ok(())
    }

    fn is_slow_to_close(&self) -> bool {
        false
    }

    fn seek(&self, _: SeekFrom) -> io::Result<u64> {
        Err(errno(codes::ESPIPE))
    }

    fn set_len(&self, _: u64) -> io::Result<()> {
        Err(errno(codes::ESPIPE))
    }

    fn sync(&self, _: bool) -> io::Result<()> {
        Err(errno(codes::ESPIPE))
    }

    fn set_permissions(&self, _: u32) -> io::Result<()> {
        Err(errno(codes::ESPIPE))
    }

    fn set_times(&self, _: Option<SystemTime>, _: Option<SystemTime>) -> io::Result<()> {
        Err(errno(codes::ESPIPE))
    }

    fn set_owner(&self, _: Option<u32>, _: Option<u32>) -> io::Result<()> {
        Err(errno(codes::ESPIPE))
    }
}
