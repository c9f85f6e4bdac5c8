//! What a watcher reports.

use std::fmt;
use std::path::{Path, PathBuf};

/// Past this many changes that no one has taken, one [`Change::Rescan`] stands for them all.
pub(super) const MOST_WAITING: usize = 65_536;

/// A change to a file or a folder. Its paths start with the path that is being watched, as that was given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Change {
    /// It has been made, or moved here from a place that is not watched. It may have replaced another.
    Created(PathBuf),
    /// Its content, permissions, owner or times have changed.
    Modified(PathBuf),
    /// It has been removed, or moved to a place that is not watched. For a folder, so has all that was in it.
    Removed(PathBuf),
    /// It has another name now, and has replaced what had that name. Many editors save a file in this way.
    Renamed {
        /// Its old path.
        from: PathBuf,
        /// Its new path.
        to: PathBuf,
    },
    /// Changes have come too fast and were lost, so look at this path and all that is below it again. Watching goes on.
    Rescan(PathBuf),
}

impl Change {
    /// What has changed. After a rename, that is the new path.
    pub fn path(&self) -> &Path {
        let (Self::Created(path)
        | Self::Modified(path)
        | Self::Removed(path)
        | Self::Renamed { to: path, .. }
        | Self::Rescan(path)) = self;
        path
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created(path) => write!(f, "{path:?} was created"),
            Self::Modified(path) => write!(f, "{path:?} was modified"),
            Self::Removed(path) => write!(f, "{path:?} was removed"),
            Self::Renamed { from, to } => write!(f, "{from:?} was renamed to {to:?}"),
            Self::Rescan(path) => write!(f, "anything in {path:?} may have changed"),
        }
    }
}
