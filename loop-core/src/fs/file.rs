//! An open file.

use super::{Metadata, request};
use crate::current::{self, LoopId};
use crate::error::{invalid, loop_is_gone};
use crate::request::Request;
use crate::scheduler::{FileOp, IoId, Reply};
use std::io;
use std::panic::Location;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// An open file. It does not hold the loop.
///
/// Clones share it. It closes once the last has been dropped and its requests have ended.
#[derive(Clone, Debug)]
pub struct File(Rc<Open>);

#[derive(Debug)]
struct Open {
    owner: LoopId,
    io: IoId,
    path: Arc<Path>,
}

impl File {
    /// Opens a file for reading.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Request<Self> {
        let (core, path) = (current::get("File::open"), Arc::<Path>::from(path.as_ref()));
        let owner = core.id;
        request(&core, "open", path.clone(), FileOp::Open(path.clone()), move |reply| {
            Ok(Self(Rc::new(Open { owner, io: reply.into_io()?, path })))
        })
    }

    /// Reads up to `len` bytes, starting at `offset`. Only an empty result means the end of the file.
    #[track_caller]
    pub fn read_at(&self, offset: u64, len: usize) -> Request<Vec<u8>> {
        if i64::try_from(offset).is_err() {
            let error = invalid(format!("cannot read {:?}: offset {offset} is past 2^63 - 1", self.0.path));
            return Request::failed(self.0.owner, Location::caller(), error);
        }
        self.request("read", FileOp::ReadAt { io: self.0.io, offset, len }, Reply::into_bytes)
    }

    /// Describes the file.
    #[track_caller]
    pub fn metadata(&self) -> Request<Metadata> {
        self.request("stat", FileOp::MetadataOf(self.0.io), Metadata::from_reply)
    }

    #[track_caller]
    fn request<T>(&self, verb: &'static str, op: FileOp, decode: fn(Reply) -> io::Result<T>) -> Request<T> {
        match self.0.owner.get() {
            Some(core) => request(&core, verb, self.0.path.clone(), op, decode),
            None => Request::failed(self.0.owner, Location::caller(), loop_is_gone()),
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(core) = self.owner.get() {
            core.scheduler().close(self.io);
        }
    }
}
