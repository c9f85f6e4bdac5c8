//! Files, without blocking the loop.
//!
//! Every call is a [`Request`] that is reported in the poll phase, failures included, and no sooner than the next
//! turn if it is made from there. Calls that are in flight together may finish in any order. An error names the
//! operation and the path; [`os_error_code`](crate::os_error_code) gives its number.

mod file;
mod metadata;

pub use file::File;
pub use metadata::{FileType, Metadata};

use crate::current;
use crate::error::during;
use crate::request::Request;
use crate::scheduler::{FileOp, Op, Reply};
use crate::state::Core;
use std::io;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Reads a whole file.
#[track_caller]
pub fn read(path: impl AsRef<Path>) -> Request<Vec<u8>> {
    on_path(&current::get("fs::read"), "read", path.as_ref(), FileOp::Read, Reply::into_bytes)
}

/// Writes a whole file, creating it or replacing its content.
#[track_caller]
pub fn write(path: impl AsRef<Path>, data: impl Into<Vec<u8>>) -> Request<()> {
    let data = data.into();
    on_path(&current::get("fs::write"), "write", path.as_ref(), |path| FileOp::Write(path, data), Reply::into_done)
}

/// Describes a file, following symbolic links.
#[track_caller]
pub fn metadata(path: impl AsRef<Path>) -> Request<Metadata> {
    on_path(&current::get("fs::metadata"), "stat", path.as_ref(), FileOp::Metadata, Metadata::from_reply)
}

/// The absolute form of a path, with every symbolic link resolved.
#[track_caller]
pub fn canonicalize(path: impl AsRef<Path>) -> Request<PathBuf> {
    on_path(&current::get("fs::canonicalize"), "resolve", path.as_ref(), FileOp::Canonicalize, Reply::into_path)
}

#[track_caller]
fn on_path<T>(
    core: &Core,
    verb: &'static str,
    path: &Path,
    op: impl FnOnce(Arc<Path>) -> FileOp,
    decode: impl FnOnce(Reply) -> io::Result<T> + 'static,
) -> Request<T> {
    let path = Arc::<Path>::from(path);
    request(core, verb, path.clone(), op(path), decode)
}

#[track_caller]
fn request<T>(
    core: &Core,
    verb: &'static str,
    path: Arc<Path>,
    op: FileOp,
    decode: impl FnOnce(Reply) -> io::Result<T> + 'static,
) -> Request<T> {
    Request::submit(core, Location::caller(), Op::File(op), move |result| {
        result.and_then(decode).map_err(|error| during(format_args!("{verb} {path:?}"), error))
    })
}
