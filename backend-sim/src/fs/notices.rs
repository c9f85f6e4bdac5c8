//! Watched folders. They report what inotify would.

use super::tree::{Content, Inode, Place, Tree};
use crate::{codes, errno, lock};
use phaseloop_scheduler::{EntryNotice, FolderId, Happening, Notice};
use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// As on Linux.
const LONGEST_QUEUE: usize = 16_384;

#[derive(Default)]
pub(crate) struct Watched {
    pub(super) folders: BTreeSet<Inode>,
    pub(crate) notices: VecDeque<Notice>,
}

impl Tree {
    pub(super) fn watch(&mut self, set: &Mutex<Watched>, folder: &Path) -> io::Result<FolderId> {
        let inode = self.find(folder, false)?.existing()?;
        if !self.is_dir(inode) {
            return Err(errno(codes::ENOTDIR));
        }
        lock(set).folders.insert(inode);
        Ok(FolderId(inode as u64))
    }

    /// Reports what has happened to the node at a place.
    pub(super) fn report(&self, place: &Place, inode: Inode, what: Happening) {
        if let (false, Some(dir), Some(name)) = (self.watchers.is_empty(), place.dir, place.path.file_name()) {
            self.report_entry(dir, name, inode, what);
            if matches!(what, Happening::Removed | Happening::MovedFrom(_)) {
                self.notify(inode, || Notice::Gone(FolderId(inode as u64)));
            }
        }
    }

    /// Reports it under each name that the node has.
    pub(super) fn report_modified(&self, inode: Inode) {
        let sets = self.watchers.iter().filter_map(|set| set.upgrade());
        for dir in BTreeSet::from_iter(sets.flat_map(|set| lock(&set).folders.clone())) {
            let Content::Dir(entries) = &self.nodes[dir].content else { continue };
            let names = entries.iter().filter(|(_, entry)| **entry == Some(inode));
            names.for_each(|(name, _)| self.report_entry(dir, name, inode, Happening::Modified));
        }
    }

    fn report_entry(&self, dir: Inode, name: &OsStr, inode: Inode, what: Happening) {
        let (folder, is_folder) = (FolderId(dir as u64), self.is_dir(inode));
        self.notify(dir, || Notice::Entry(EntryNotice { folder, name: name.into(), is_folder, what }));
    }

    fn notify(&self, folder: Inode, notice: impl Fn() -> Notice) {
        for set in self.watchers.iter().filter_map(|set| set.upgrade()) {
            let Watched { folders, notices } = &mut *lock(&set);
            let new =
                folders.contains(&folder).then(|| if notices.len() < LONGEST_QUEUE { notice() } else { Notice::Lost });
            notices.extend(new.filter(|new| notices.back() != Some(new)));
        }
    }

    pub(super) fn new_watch_set(&mut self) -> Arc<Mutex<Watched>> {
        let set = Arc::default();
        self.watchers.retain(|set| set.strong_count() > 0);
        self.watchers.push(Arc::downgrade(&set));
        set
    }
}
