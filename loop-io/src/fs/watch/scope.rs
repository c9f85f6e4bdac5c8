//! Which files a watcher is about, and what they are called in its reports.

use super::change::{Change, MOST_WAITING};
use phaseloop_core::internal::during;
use phaseloop_scheduler::FileSystem;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// A single file is watched through its folder, so that another file that takes its place is watched too.
pub(super) struct Scope {
    /// The path as the user gave it.
    pub(super) given: PathBuf,
    /// The topmost folder, with no links in its path. All other paths here start from it.
    root: PathBuf,
    shown_root: PathBuf,
    /// The one entry of the root that counts, if a file is watched.
    pub(super) file: Option<OsString>,
    pub(super) is_recursive: bool,
    ignored: Vec<OsString>,
    /// What has been found, and has not been handed to the loop yet.
    pub(super) found: Vec<io::Result<Change>>,
}

impl Scope {
    pub(super) fn new(
        files: &dyn FileSystem,
        given: &Path,
        is_recursive: bool,
        ignored: Vec<OsString>,
    ) -> io::Result<Self> {
        let (mut root, mut shown_root, mut file) = (files.canonicalize(given)?, given.to_owned(), None);
        if !files.metadata(&root, true)?.file_type.is_dir() {
            file = root.file_name().map(OsStr::to_owned);
            root.pop();
            shown_root.pop();
            if files.metadata(given, false)?.file_type.is_symlink() {
                shown_root.clone_from(&root);
            }
        }
        let is_recursive = is_recursive && file.is_none();
        Ok(Self { given: given.into(), root, shown_root, file, is_recursive, ignored, found: Vec::new() })
    }

    /// Whether an entry with this name, or this path from the root, is watched.
    pub(super) fn covers(&self, name: &OsStr) -> bool {
        self.file.as_ref().map_or_else(
            || !self.ignored.iter().any(|it| Path::new(name).iter().any(|part| part == it)),
            |file| file == name,
        )
    }

    pub(super) fn real(&self, path: &Path) -> PathBuf {
        if path.as_os_str().is_empty() { self.root.clone() } else { self.root.join(path) }
    }

    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        let is_given = path.as_os_str().is_empty() || self.file.as_deref() == Some(path.as_os_str());
        if is_given { self.given.clone() } else { self.shown_root.join(path) }
    }

    /// Notes a change, unless it is the same as the last.
    pub(super) fn report(&mut self, change: Change) {
        if self.found.len() >= MOST_WAITING {
            self.found.retain(Result::is_err);
            self.found.push(Ok(Change::Rescan(self.given.clone())));
        }
        if !matches!(self.found.last(), Some(Ok(last)) if *last == change) {
            self.found.push(Ok(change));
        }
    }

    pub(super) fn report_at(&mut self, change: fn(PathBuf) -> Change, path: &Path) {
        self.report(change(self.shown(path)));
    }

    /// The outcome of looking at `path`. It is `None` if that has gone meanwhile, or if it is below the root and closed to us.
    pub(super) fn unless_absent<T>(&self, path: &Path, outcome: io::Result<T>) -> io::Result<Option<T>> {
        let is_root = path.as_os_str().is_empty();
        outcome.map(Some).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
            io::ErrorKind::PermissionDenied if !is_root => Ok(None),
            _ if is_root => Err(error),
            _ => Err(during(format_args!("look at {:?}", self.shown(path)), error)),
        })
    }
}
