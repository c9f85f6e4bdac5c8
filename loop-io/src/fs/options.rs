//! How to open a file.

use super::File;
use super::call::{Action, PathCall, Work, check_mode};
use super::file::BlockingFile;
use phaseloop_core::Request;
use phaseloop_core::internal::current;
use phaseloop_scheduler::{OpenFile, OpenFlags};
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
        self.call(path).start(&current("OpenOptions::open"), "open", opened)
    }

    /// Opens a file, and blocks the loop until it is open.
    #[track_caller]
    pub fn open_blocking(&self, path: impl AsRef<Path>) -> io::Result<BlockingFile> {
        self.call(path).block(&current("OpenOptions::open_blocking"), opened).map(Into::into)
    }

    fn call<P: AsRef<Path>>(&self, path: P) -> PathCall<Arc<dyn OpenFile>, impl Work<Arc<dyn OpenFile>> + use<P>> {
        let flags = self.0;
        PathCall::query("open", path, move |files, it| files.open(&it.path, flags))
            .only_if(flags.mode.map_or(Ok(()), check_mode))
    }
}

fn opened(file: Arc<dyn OpenFile>, action: &Action) -> io::Result<File> {
    Ok(File::new(current("a request").id(), file, action.path.clone()))
}
