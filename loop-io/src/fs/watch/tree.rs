//! Making the system's notices about single folders into changes to a tree.
//!
//! A new folder is watched first and listed then, so an entry that appears meanwhile may be reported twice, but is never missed.

use super::change::Change;
use super::folders::{Folders, Place};
use super::scope::Scope;
use phaseloop_scheduler::{EntryNotice, FileSystem, FolderId, Happening, Notice, WatchSet};
use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many notices of other renames and writes may come between the two of one rename.
const WIDEST_GAP: usize = 64;

pub(super) struct Tree {
    pub(super) set: Arc<dyn WatchSet>,
    folders: Folders,
    /// The root itself gets no notice when a folder above it is renamed, nor when it is removed while it is some process's directory.
    way_to_root: Vec<Place>,
    pub(super) notices: VecDeque<Notice>,
    /// How many of those have waited long enough for a new name.
    overdue: usize,
    /// What has to be done before the next notice makes sense.
    chore: Option<Chore>,
    /// Whether all notices from before the last scan have been dealt with. Until then, a scan may have used an outdated path.
    is_settled: bool,
}

/// Work that may block or take long.
enum Chore {
    /// Watch a folder and those inside it, and report what they hold.
    Scan(Place),
    Forget(FolderId),
    /// Start again from the root, and then ask for a rescan.
    Restart,
}

/// Why [`Tree::digest`] has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Notices,
    /// The second notice of a rename. There is none if the new name is in a folder that is not watched.
    NewName,
    /// A call of [`Tree::work`].
    Disk,
    /// That call after a while, since no notice will come. It looks whether the root, which has gone, is back.
    Look,
}

impl Tree {
    pub(super) fn new(files: &dyn FileSystem, scope: &mut Scope) -> io::Result<Self> {
        let (folders, way_to_root, notices, overdue, chore) = Default::default();
        let mut tree = Self {
            set: files.watch_set(scope.is_recursive)?,
            folders,
            way_to_root,
            notices,
            overdue,
            chore,
            is_settled: false,
        };
        tree.scan(files, scope, None, false).map(|()| tree)
    }

    /// The system has no more notices for now.
    pub(super) fn note_silence(&mut self) {
        self.is_settled |= self.notices.is_empty();
    }

    /// No new names are to be expected any more for the notices that are here.
    pub(super) fn stop_waiting(&mut self) {
        self.overdue = self.notices.len();
    }

    /// Deals with as many notices as it can without blocking.
    pub(super) fn digest(&mut self, scope: &mut Scope) -> Need {
        while self.chore.is_none() {
            let Some(notice) = self.notices.pop_front() else {
                self.overdue = 0;
                return if self.folders.root.is_some() { Need::Notices } else { Need::Look };
            };
            let may_wait = self.overdue == 0 && self.notices.len() < WIDEST_GAP;
            self.overdue = self.overdue.saturating_sub(1);
            match notice {
                Notice::Lost => self.chore = Some(Chore::Restart),
                Notice::Gone(folder) if self.folders.root == Some(folder) => self.lose_root(scope),
                Notice::Entry(entry) if self.folders.contains(entry.folder) => {
                    let is_half = matches!(entry.what, Happening::MovedFrom(_));
                    match self.take_new_name(entry.what) {
                        Some(to) => self.rename(scope, entry, to),
                        None if is_half && may_wait && scope.covers(&entry.name) => {
                            self.notices.push_front(Notice::Entry(entry));
                            return Need::NewName;
                        }
                        None => self.apply(scope, entry),
                    }
                }
                Notice::Entry(EntryNotice { what: Happening::Created | Happening::Modified, .. }) | Notice::Gone(_) => {
                }
                Notice::Entry(EntryNotice { folder, name, .. }) => {
                    if self.way_to_root.contains(&(folder, name)) {
                        self.lose_root(scope);
                    }
                }
            }
        }
        Need::Disk
    }

    fn lose_root(&mut self, scope: &mut Scope) {
        if let Some(root) = self.folders.root {
            scope.report_at(Change::Removed, Path::new(""));
            self.chore = Some(Chore::Forget(root));
        }
    }

    fn take_new_name(&mut self, first_half: Happening) -> Option<EntryNotice> {
        let Happening::MovedFrom(number) = first_half else { return None };
        let is_second_half = |it: &Notice| matches!(it, Notice::Entry(it) if it.what == Happening::MovedTo(number));
        let at = self.notices.iter().take(WIDEST_GAP).position(is_second_half)?;
        if let Some(Notice::Entry(entry)) = self.notices.remove(at) { Some(entry) } else { None }
    }

    fn apply(&mut self, scope: &mut Scope, EntryNotice { folder, name, is_folder, what }: EntryNotice) {
        if !self.folders.contains(folder) || !scope.covers(&name) {
            return;
        }
        let place = (folder, name);
        let (change, is_there): (fn(PathBuf) -> Change, _) = match what {
            Happening::Created | Happening::MovedTo(_) => (Change::Created, true),
            Happening::Modified => (Change::Modified, true),
            Happening::Removed | Happening::MovedFrom(_) => (Change::Removed, false),
        };
        scope.report_at(change, &self.folders.path(&place));
        match self.folders.at(&place) {
            // It was empty, and the system has stopped watching it.
            Some(known) if what == Happening::Removed && self.is_settled => {
                self.folders.forget(known);
                self.folders.forgotten.retain(|&other| other != known);
            }
            Some(known) if !is_there => self.chore = Some(Chore::Forget(known)),
            Some(_) if what == Happening::Modified => {}
            // A folder that was closed to us may have been opened.
            _ if is_there && is_folder && scope.is_recursive => self.chore = Some(Chore::Scan(place)),
            _ => {}
        }
    }

    fn rename(&mut self, scope: &mut Scope, from: EntryNotice, to: EntryNotice) {
        let covered = [&from, &to].map(|it| self.folders.contains(it.folder) && scope.covers(&it.name));
        match covered {
            [true, true] => {}
            [true, false] | [false, true] if scope.file.is_some() => {}
            [true, false] => return self.apply(scope, from),
            [false, _] => return self.apply(scope, to),
        }
        let (old, new) = ((from.folder, from.name), (to.folder, to.name));
        let [from, to_path] = [&old, &new].map(|place| scope.shown(&self.folders.path(place)));
        scope.report(Change::Renamed { from, to: to_path });
        let moved = self.folders.at(&old).filter(|_| to.is_folder);
        // Two folders that swap their names look like this too, followed by a rename back.
        if moved.is_some() && self.folders.at(&new).is_some() {
            self.chore = Some(Chore::Restart);
            return;
        }
        let has_moved = moved.is_some_and(|moved| self.folders.put(moved, Some(new.clone())));
        if to.is_folder && scope.is_recursive && !(has_moved && self.is_settled) {
            self.chore = Some(Chore::Scan(new));
        }
    }

    /// Does the chores, and deals with the notices behind them. It may block.
    pub(super) fn work(&mut self, files: &dyn FileSystem, scope: &mut Scope) {
        if self.folders.root.is_none() && self.chore.is_none() {
            let returned = self.scan(files, scope, None, true);
            scope.found.extend(returned.err().map(Err));
        }
        while let Some(chore) = self.chore.take() {
            let done = match chore {
                Chore::Scan(place) => self.scan(files, scope, Some(place), true),
                Chore::Forget(folder) => (self.folders.forget(folder), Ok(())).1,
                Chore::Restart => {
                    (self.scan(files, scope, None, false), scope.report_at(Change::Rescan, Path::new(""))).0
                }
            };
            scope.found.extend(done.err().map(Err));
            self.digest(scope);
        }
        let forgotten = std::mem::take(&mut self.folders.forgotten);
        let is_needed =
            |folder| self.folders.contains(folder) || self.way_to_root.iter().any(|(above, _)| *above == folder);
        forgotten.into_iter().filter(|&folder| !is_needed(folder)).for_each(|folder| self.set.remove(folder));
    }

    /// A folder that is closed to us is left out.
    fn watch_way_to(&mut self, root: &Path) {
        let watch = |path: &Path| Some((self.set.add_ancestor(path.parent()?).ok()?, path.file_name()?.into()));
        let old = std::mem::replace(&mut self.way_to_root, root.ancestors().filter_map(watch).collect());
        self.folders.forgotten.extend(old.into_iter().map(|(folder, _)| folder));
    }

    /// Watches the folder at `start`, or the root, and all that are inside. It gets as far as it can, and gives the first error.
    fn scan(
        &mut self,
        files: &dyn FileSystem,
        scope: &mut Scope,
        start: Option<Place>,
        reports: bool,
    ) -> io::Result<()> {
        self.is_settled = false;
        if start.is_none() {
            self.watch_way_to(&scope.real(Path::new("")));
        }
        let known = start.as_ref().map_or(self.folders.root, |place| self.folders.at(place));
        known.into_iter().for_each(|known| self.folders.forget(known));
        let path = start.as_ref().map(|place| self.folders.path(place)).unwrap_or_default();
        let (mut unseen, mut outcome) = (vec![(start, path)], Ok(()));
        let descends = scope.is_recursive && !self.set.covers_inner_folders();
        while let Some((place, path)) = unseen.pop() {
            let (real, is_root) = (scope.real(&path), place.is_none());
            let listed = self.set.add(&real).and_then(|folder| {
                // A mount can show a folder inside itself.
                let is_needed = self.folders.put(folder, place) && (reports || descends);
                Ok((folder, if is_needed { files.read_dir(&real)? } else { Vec::new() }))
            });
            match scope.unless_absent(&path, listed) {
                Ok(None) => {}
                Ok(Some((folder, mut entries))) => {
                    if reports && is_root && scope.file.is_none() {
                        scope.report_at(Change::Created, &path);
                    }
                    entries.retain(|(name, file_type)| (reports || file_type.is_dir()) && scope.covers(name));
                    entries.sort_unstable_by(|(first, _), (second, _)| first.cmp(second));
                    for (name, file_type) in entries {
                        let path = path.join(&name);
                        if reports {
                            scope.report_at(Change::Created, &path);
                        }
                        if file_type.is_dir() && descends {
                            unseen.push((Some((folder, name)), path));
                        }
                    }
                }
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }
}
