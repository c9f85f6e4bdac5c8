//! How to open a file.

use super::File;
use super::call::{Call, check_mode};
use super::file::BlockingFile;
use crate::request::Request;
use crate::run::current;
use crate::scheduler::{FileOp, OpenFlags, Reply};
use std::io;
use std::path::Path;
use std::sync::Arc;

/// How to open a file. The settings are those of `std::fs::OpenOptions`, and all start off.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions(OpenFlags);

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $name: bool) -> &mut Self {
            self.0.$name = $name;
            self
        }
    )*};
}

impl OpenOptions {
    /// Nothing is set.
    pub fn new() -> Self {
        Self::default()
    }

    switches! {
        /// Allows reading.
        read
        /// Allows writing.
        write
        /// Allows writing, and puts every write at the end of the file.
        append
        /// Empties the file.
        truncate
        /// Creates the file if it does not exist.
        create
        /// Creates the file, and fails if it exists.
        create_new
    }

    /// Sets the Unix permission bits of a file that is created, before the umask. The default is `0o666`.
    pub fn mode(&mut self, mode: u32) -> &mut Self {
        self.0.mode = Some(mode);
        self
    }

    /// Adds flags of the system's `open`, such as `O_NOFOLLOW`. Those of the access mode are ignored.
    pub fn custom_flags(&mut self, flags: i32) -> &mut Self {
        self.0.custom_flags = flags;
        self
    }

    /// Opens a file.
    #[track_caller]
    pub fn open(&self, path: impl AsRef<Path>) -> Request<File> {
        self.call(path).start(&current::get("OpenOptions::open"))
    }

    /// Opens a file, and blocks the loop until it is open.
    #[track_caller]
    pub fn open_blocking(&self, path: impl AsRef<Path>) -> io::Result<BlockingFile> {
        self.call(path).block(&current::get("OpenOptions::open_blocking")).map(Into::into)
    }

    fn call(&self, path: impl AsRef<Path>) -> Call<File> {
        let opened = |reply: Reply, path: &Arc<Path>| {
            Ok(File::new(current::get("a request").id, reply.into_io()?, path.clone()))
        };
        Call::new("open", path, |path| FileOp::Open(path, self.0), opened)
            .only_if(self.0.mode.map_or(Ok(()), check_mode))
    }
}
