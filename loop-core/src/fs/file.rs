//! An open file, in both of its forms.

use super::call::check_mode;
use super::futures::Polling;
use super::open::Open;
use super::{Metadata, OpenOptions};
use crate::diagnostics::Site;
use crate::error::invalid;
use crate::request::Request;
use crate::run::current::LoopId;
use crate::scheduler::{IoId, OpenFileOp, Reply};
use std::fmt;
use std::io::{self, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

/// An open file. It does not hold the loop.
///
/// Its calls are carried out one at a time, in the order they were made, so writes need not wait for each other. Only
/// [`read_at`](Self::read_at) passes that line. It also has the `futures-io` traits.
///
/// Clones share the file and its position. It closes once the last has been dropped and its requests have ended.
pub struct File {
    pub(super) open: Rc<Open>,
    pub(super) polling: Option<Box<Polling>>,
}

/// An open file whose calls block the loop. It converts to and from a [`File`], and does not wait for that one's calls.
///
/// It also has the `Read`, `Write` and `Seek` of `std::io`.
#[derive(Clone, Debug)]
pub struct BlockingFile(File);

/// Makes both forms of each way to open.
macro_rules! openers {
    ($($(#[$doc:meta])* fn $name:ident = $($switch:ident),*;)*) => {$(
        impl File {
            $(#[$doc])*
            #[track_caller]
            pub fn $name(path: impl AsRef<Path>) -> Request<Self> {
                OpenOptions::new()$(.$switch(true))*.open(path)
            }
        }

        impl BlockingFile {
            $(#[$doc])*
            #[track_caller]
            pub fn $name(path: impl AsRef<Path>) -> io::Result<Self> {
                OpenOptions::new()$(.$switch(true))*.open_blocking(path)
            }
        }
    )*};
}

openers! {
    /// Opens a file for reading. [`OpenOptions`] has the other ways.
    fn open = read;
    /// Opens a file for writing, creating it or emptying it.
    fn create = write, create, truncate;
    /// Creates a file for reading and writing, and fails if it exists.
    fn create_new = read, write, create_new;
}

/// Makes both forms of each call, from a verb for errors, the operation, and what decodes its reply.
macro_rules! file_calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty { $verb:literal, $op:expr, $decode:expr })*) => {
        impl File {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> Request<$output> {
                self.open.start(Site::caller(), $verb, $op, |_, reply| $decode(reply))
            }
        )*}

        impl BlockingFile {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> io::Result<$output> {
                $decode(self.0.open.block($verb, $op)?)
            }
        )*}
    };
}

file_calls! {
    /// Reads up to `len` bytes from the position, and moves it. Only an empty result means the end of the file.
    fn read_next(len: usize) -> Vec<u8> {
        "read", Ok(OpenFileOp::Read(None, len)), Reply::into_bytes
    }

    /// Reads up to `len` bytes, starting at `offset`. Only an empty result means the end of the file.
    fn read_at(offset: u64, len: usize) -> Vec<u8> {
        "read", check_offset(offset).map(|()| OpenFileOp::Read(Some(offset), len)), Reply::into_bytes
    }

    /// Writes all of `data` at the position, and moves it.
    fn write_next(data: impl Into<Vec<u8>>) -> () {
        "write", Ok(OpenFileOp::Write(None, data.into())), written
    }

    /// Writes all of `data`, starting at `offset`. On Linux, a file that was opened to append ignores the offset.
    fn write_at(offset: u64, data: impl Into<Vec<u8>>) -> () {
        "write", check_offset(offset).map(|()| OpenFileOp::Write(Some(offset), data.into())), written
    }

    /// Moves the position, and gives the new one.
    fn seek_to(position: SeekFrom) -> u64 {
        "seek in", Ok(OpenFileOp::Seek(position)), Reply::into_number
    }

    /// Cuts the file to `len` bytes, or extends it with zeros. The position stays.
    fn set_len(len: u64) -> () {
        "truncate", check_offset(len).map(|()| OpenFileOp::SetLen(len)), Reply::into_done
    }

    /// Ends when the content and the metadata are on the disk.
    fn sync_all() -> () {
        "sync", Ok(OpenFileOp::SyncAll), Reply::into_done
    }

    /// Ends when the content is on the disk.
    fn sync_data() -> () {
        "sync", Ok(OpenFileOp::SyncData), Reply::into_done
    }

    /// Describes the file.
    fn metadata() -> Metadata {
        "stat", Ok(OpenFileOp::Metadata), Metadata::from_reply
    }

    /// Sets the Unix permission bits, such as `0o644`.
    fn set_permissions(mode: u32) -> () {
        "set the permissions of", check_mode(mode).map(|()| OpenFileOp::SetPermissions(mode)), Reply::into_done
    }

    /// Sets when the file was last read and last changed. `None` leaves a time as it is.
    fn set_times(accessed: Option<SystemTime>, modified: Option<SystemTime>) -> () {
        "set the times of", Ok(OpenFileOp::SetTimes(accessed, modified)), Reply::into_done
    }

    /// Sets the user and the group that own the file. `None` leaves one as it is.
    fn set_owner(uid: Option<u32>, gid: Option<u32>) -> () {
        "set the owner of", Ok(OpenFileOp::SetOwner(uid, gid)), Reply::into_done
    }

    /// Closes the file for all its handles, after the calls that have been made. Later ones fail with `NotConnected`.
    fn release() -> () {
        "close", Ok(OpenFileOp::Close), Reply::into_done
    }
}

impl File {
    pub(crate) fn new(owner: LoopId, io: IoId, path: Arc<Path>) -> Self {
        Self { open: Open::new(owner, io, path), polling: None }
    }

    #[cfg(unix)]
    pub(crate) fn control(&self, request: fn(IoId) -> crate::scheduler::Control<'static>) -> io::Result<Reply> {
        self.open.core()?.scheduler().control(request(self.open.io))
    }
}

fn check_offset(offset: u64) -> io::Result<()> {
    i64::try_from(offset).map(drop).map_err(|_| invalid(format!("offset {offset} is past 2^63 - 1")))
}

fn written(reply: Reply) -> io::Result<()> {
    reply.into_sent().map(drop)
}

impl Clone for File {
    fn clone(&self) -> Self {
        Self { open: self.open.clone(), polling: None }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").field("path", &self.open.path).finish_non_exhaustive()
    }
}

impl From<File> for BlockingFile {
    fn from(file: File) -> Self {
        Self(file)
    }
}

impl From<BlockingFile> for File {
    fn from(file: BlockingFile) -> Self {
        file.0
    }
}

impl io::Read for BlockingFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_next(buffer.len())?.as_slice().read(buffer)
    }
}

impl io::Write for BlockingFile {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.write_next(data).map(|()| data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Seek for BlockingFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.seek_to(position)
    }
}
