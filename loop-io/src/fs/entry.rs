//! What a directory holds.

use super::FileType;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    dir: Arc<Path>,
    name: OsString,
    file_type: FileType,
}

impl DirEntry {
    pub(super) fn sorted(mut entries: Vec<(OsString, FileType)>, dir: &Arc<Path>) -> Vec<Self> {
        entries.sort_unstable_by(|(first, _), (second, _)| first.cmp(second));
        entries.into_iter().map(|(name, file_type)| Self { dir: dir.clone(), name, file_type }).collect()
    }

    /// The name alone.
    pub fn file_name(&self) -> &OsStr {
        &self.name
    }

    /// The directory, as it was given, joined with the name.
    pub fn path(&self) -> PathBuf {
        self.dir.join(&self.name)
    }

    /// What it is. A symbolic link is not followed.
    pub fn file_type(&self) -> FileType {
        self.file_type
    }
}
