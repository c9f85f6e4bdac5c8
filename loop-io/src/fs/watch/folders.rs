//! Where each watched folder is. A folder knows only its own name, so renaming one costs the same whatever it holds.

use phaseloop_scheduler::FolderId;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

/// A folder, and a name in it.
pub(super) type Place = (FolderId, OsString);

#[derive(Default)]
pub(super) struct Folders {
    /// The root has no place.
    places: BTreeMap<FolderId, Option<Place>>,
    by_place: BTreeMap<Place, FolderId>,
    pub(super) root: Option<FolderId>,
    /// Those that have been taken out, and that the system may still be watching.
    pub(super) forgotten: Vec<FolderId>,
}

impl Folders {
    pub(super) fn contains(&self, folder: FolderId) -> bool {
        self.places.contains_key(&folder)
    }

    pub(super) fn at(&self, place: &Place) -> Option<FolderId> {
        self.by_place.get(place).copied()
    }

    /// The place and those of the folders above it.
    fn upwards<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = &'a Place> {
        std::iter::successors(Some(place), |(folder, _)| self.places.get(folder)?.as_ref())
    }

    /// The path from the root.
    pub(super) fn path(&self, place: &Place) -> PathBuf {
        Vec::from_iter(self.upwards(place)).iter().rev().map(|(_, name)| name).collect()
    }

    /// Puts a folder, with all that is known to be in it, at a place. It refuses to put one inside itself.
    pub(super) fn put(&mut self, folder: FolderId, place: Option<Place>) -> bool {
        if place.iter().flat_map(|place| self.upwards(place)).any(|(above, _)| *above == folder) {
            return false;
        }
        if let Some(Some(old)) = self.places.insert(folder, place.clone()) {
            self.by_place.remove(&old);
        }
        let replaced = match place {
            Some(place) => self.by_place.insert(place, folder),
            None => self.root.replace(folder),
        };
        replaced.into_iter().filter(|&replaced| replaced != folder).for_each(|replaced| self.forget(replaced));
        true
    }

    /// Takes a folder out, with all that is in it.
    pub(super) fn forget(&mut self, folder: FolderId) {
        self.root.take_if(|root| *root == folder);
        let mut left = vec![folder];
        while let Some(folder) = left.pop() {
            let Some(place) = self.places.remove(&folder) else { continue };
            if let Some(place) = place.filter(|place| self.at(place) == Some(folder)) {
                self.by_place.remove(&place);
            }
            let inside =
                self.by_place.range((folder, OsString::new())..).take_while(|((above, _), _)| *above == folder);
            left.extend(inside.map(|(_, &inner)| inner));
            self.forgotten.push(folder);
        }
    }
}
