//! News of changes to files. A backend watches single folders, and the loop makes a tree of them.

use std::any::Any;
use std::ffi::OsString;
use std::io;
use std::path::Path;

/// Folders whose changes are reported through one handle. Each method may block, and so may dropping it.
pub trait WatchSet: Any + Send + Sync {
    /// Starts to watch the entries of a folder. A folder that it watches already keeps its id, whatever its name is now.
    ///
    /// It fails with `NotADirectory` for a symbolic link, and with `Unsupported` if changes could go unreported, as on a
    /// network file system.
    fn add(&self, folder: &Path) -> io::Result<FolderId>;

    /// Like [`add`](Self::add), for a folder above those of interest. It need only report the entries that are removed or renamed.
    fn add_ancestor(&self, folder: &Path) -> io::Result<FolderId> {
        self.add(folder)
    }

    /// Undoes either, if the folder is still watched.
    fn remove(&self, folder: FolderId);

    /// Whether one folder stands for all that are inside it. The loop then adds only the topmost, the name in a notice is a
    /// path from there, and no notice says that it is about a folder.
    fn covers_inner_folders(&self) -> bool {
        false
    }
}

/// A folder of a [`WatchSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FolderId(pub u64);

/// What a [`WatchSet`] reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Something has happened to an entry of a folder.
    Entry(EntryNotice),
    /// The folder itself has been removed or moved.
    Gone(FolderId),
    /// Notices have been lost.
    Lost,
}

/// See [`Notice::Entry`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryNotice {
    /// The folder that has the entry.
    pub folder: FolderId,
    /// The entry's name there.
    pub name: OsString,
    /// Whether the entry is a folder.
    pub is_folder: bool,
    /// What has happened.
    pub what: Happening,
}

/// What can happen to an entry of a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    /// It has been made.
    Created,
    /// Its content or its metadata has changed.
    Modified,
    /// It has been removed.
    Removed,
    /// It had this name before a rename. The two notices of one rename have the same number.
    MovedFrom(u32),
    /// It has this name after a rename.
    MovedTo(u32),
}
