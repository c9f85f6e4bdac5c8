//! What stands in for `cached` where a read cannot be told not to wait.

use crate::offload::Blocking;
use std::fs::{File, Metadata};
use std::path::Path;

pub(crate) fn learn(_: &Path, _: &File, _: &Metadata) {}

#[derive(Default)]
pub(crate) struct CachedReads {}

impl CachedReads {
    pub(crate) fn begin_turn(&mut self) {}

    pub(crate) fn read(&mut self, _: &Path) -> Option<Result<Vec<u8>, Blocking>> {
        None
    }
}
