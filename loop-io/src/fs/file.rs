//! An open file, in both of its forms.

use super::call::check_mode;
use super::futures::Polling;
use super::open::{Cursor, Manner, Open};
use super::{Metadata, OpenOptions};
use phaseloop_core::Request;
use phaseloop_core::internal::{Local, LoopId, invalid};
use phaseloop_scheduler::{OpenFile, Site};
use std::fmt;
use std::io::{self, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

/// An open file. It does not hold the loop.
///
/// Its calls are carried out one at a time, in the order they were made, so writes need not wait for each other. The
/// exception is [`read_at`](Self::read_at), which does not wait for earlier calls. It also has the `futures-io` traits.
///
/// Clones share the file and its position. It closes once the last has been dropped and its requests have ended.
pub struct File {
    pub(super) open: Local<Rc<Open>>,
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

/// Makes both forms of each call, from a verb for errors, its manner, and its work.
macro_rules! file_calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty { $verb:literal, $manner:expr, $work:expr })*) => {
        impl File {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> Request<$output> {
                self.open.start(Site::caller(), $verb, $manner, $work)
            }
        )*}

        impl BlockingFile {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> io::Result<$output> {
                self.0.open.block($verb, $manner, $work)
            }
        )*}
    };
}

impl File {
    /// Reads up to `len` bytes from the position, and moves it. Only an empty result means the end of the file.
    ///
    /// Cancelling this leaves the bytes for the next read.
    #[track_caller]
    pub fn read_next(&self, len: usize) -> Request<Vec<u8>> {
        let open = Rc::downgrade(&self.open);
        self.open.start(Site::caller(), "read", Ok(Manner::Read(len)), move |it| it.read(len)).returning_to(
            move |read| {
                open.upgrade()
                    .zip(read.ok())
                    .into_iter()
                    .for_each(|(open, bytes)| open.read_ahead().bytes.untake(bytes));
            },
        )
    }

    /// Reads up to `len` bytes, starting at `offset`. Only an empty result means the end of the file.
    #[track_caller]
    pub fn read_at(&self, offset: u64, len: usize) -> Request<Vec<u8>> {
        let (site, manner) = (Site::caller(), check_offset(offset).map(|()| Manner::ReadAt));
        let cached = manner.is_ok().then(|| self.open.read_cached_at(site, offset, len)).flatten();
        cached.unwrap_or_else(|| self.open.start(site, "read", manner, move |it| it.file.read(Some(offset), len)))
    }
}

impl BlockingFile {
    /// Reads up to `len` bytes from the position, and moves it. Only an empty result means the end of the file.
    #[track_caller]
    pub fn read_next(&self, len: usize) -> io::Result<Vec<u8>> {
        self.0.open.block("read", Ok(Manner::Read(len)), move |it| it.read(len))
    }

    /// Reads up to `len` bytes, starting at `offset`. Only an empty result means the end of the file.
    #[track_caller]
    pub fn read_at(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        self.0
            .open
            .block("read", check_offset(offset).map(|()| Manner::ReadAt), move |it| it.file.read(Some(offset), len))
    }
}

file_calls! {
    /// Writes all of `data` at the position, and moves it.
    fn write_next(data: impl Into<Vec<u8>>) -> () {
        "write", Ok(Manner::Change), write(None, data.into())
    }

    /// Writes all of `data`, starting at `offset`. On Linux, a file that was opened to append ignores the offset.
    fn write_at(offset: u64, data: impl Into<Vec<u8>>) -> () {
        "write", check_offset(offset).map(|()| Manner::Change), write(Some(offset), data.into())
    }

    /// Moves the position, and gives the new one.
    fn seek_to(position: SeekFrom) -> u64 {
        "seek in", Ok(Manner::Change), move |it| it.rewound().seek(position)
    }

    /// Cuts the file to `len` bytes, or extends it with zeros. The position stays.
    fn set_len(len: u64) -> () {
        "truncate", check_offset(len).map(|()| Manner::Change), move |it| it.rewound().set_len(len)
    }

    /// Ends when the content and the metadata are on the disk.
    fn sync_all() -> () {
        "sync", Ok(Manner::Change), |it| it.file.sync(true)
    }

    /// Ends when the content is on the disk.
    fn sync_data() -> () {
        "sync", Ok(Manner::Change), |it| it.file.sync(false)
    }

    /// Describes the file.
    fn metadata() -> Metadata {
        "stat", Ok(Manner::Query), |it| Ok(Metadata(it.file.metadata()?.into()))
    }

    /// Sets the Unix permission bits, such as `0o644`.
    fn set_permissions(mode: u32) -> () {
        "set the permissions of", check_mode(mode).map(|()| Manner::Change), move |it| it.file.set_permissions(mode)
    }

    /// Sets when the file was last read and last changed. `None` leaves a time as it is.
    fn set_times(accessed: Option<SystemTime>, modified: Option<SystemTime>) -> () {
        "set the times of", Ok(Manner::Change), move |it| it.file.set_times(accessed, modified)
    }

    /// Sets the user and the group that own the file. `None` leaves one as it is.
    fn set_owner(uid: Option<u32>, gid: Option<u32>) -> () {
        "set the owner of", Ok(Manner::Change), move |it| it.file.set_owner(uid, gid)
    }

    /// Closes the file for all its handles, after the calls that have been made. Later ones fail with `NotConnected`.
    ///
    /// Some file systems report only here that written data could not be saved. Dropping a file cannot tell you that.
    fn release() -> () {
        "close", Ok(Manner::Close), |it| it.file.close()
    }
}

impl File {
    pub(crate) fn new(owner: LoopId, file: Arc<dyn OpenFile>, path: Arc<Path>) -> Self {
        Self { open: Local::new(owner, Open::new(owner, file, path)), polling: None }
    }

    pub(crate) fn open_file(&self) -> io::Result<Arc<dyn OpenFile>> {
        self.open.file()
    }
}

fn check_offset(offset: u64) -> io::Result<()> {
    i64::try_from(offset).map(drop).map_err(|_| invalid(format!("offset {offset} is past 2^63 - 1")))
}

fn write(offset: Option<u64>, data: Vec<u8>) -> impl FnOnce(Cursor) -> io::Result<()> + Send {
    move |it| it.rewound().write(offset, &data)
}

impl Clone for File {
    fn clone(&self) -> Self {
        Self { open: self.open.clone(), polling: None }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").field("path", &self.open.get().map(|open| &open.path)).finish_non_exhaustive()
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
