//! Finding changes by comparing the metadata of each file with what it was.

use super::change::Change;
use super::scope::Scope;
use phaseloop_scheduler::{FileSystem, FileType, Stat};
use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

/// By the path from the root. A folder comes before its entries.
pub(super) struct Snapshot(BTreeMap<PathBuf, Stamp>);

#[derive(PartialEq, Eq)]
struct Stamp {
    file_type: FileType,
    mode_and_owner: [u32; 3],
    /// A folder has none, since a change to its entries is reported as that.
    content: Option<(u64, u64, [Option<SystemTime>; 2])>,
}

impl Stamp {
    fn of(Stat { file_type, mode, uid, gid, inode, len, modified, changed, .. }: Stat) -> Self {
        let content = (!file_type.is_dir()).then_some((inode, len, [modified, changed]));
        Self { file_type, mode_and_owner: [mode, uid, gid], content }
    }
}

impl Snapshot {
    pub(super) fn take(files: &dyn FileSystem, scope: &Scope) -> io::Result<Self> {
        let (mut stamps, mut unseen) =
            (BTreeMap::new(), vec![scope.file.as_ref().map(PathBuf::from).unwrap_or_default()]);
        while let Some(path) = unseen.pop() {
            let real = scope.real(&path);
            let Some(stat) = scope.unless_absent(&path, files.metadata(&real, false))? else { continue };
            if stat.file_type.is_dir() && (scope.is_recursive || path.as_os_str().is_empty()) {
                let names =
                    scope.unless_absent(&path, files.read_dir(&real))?.into_iter().flatten().map(|(name, _)| name);
                unseen.extend(names.filter(|name| scope.covers(name)).map(|name| path.join(name)));
            }
            stamps.insert(path, Stamp::of(stat));
        }
        Ok(Self(stamps))
    }

    /// Takes another, and reports what differs.
    pub(super) fn renew(&mut self, files: &dyn FileSystem, scope: &mut Scope) -> io::Result<()> {
        let Self(old) = std::mem::replace(self, Self::take(files, scope)?);
        let is_same_kind = |path, stamp: &Stamp| self.0.get(path).is_some_and(|new| new.file_type == stamp.file_type);
        for (path, _) in old.iter().rev().filter(|(path, stamp)| !is_same_kind(*path, stamp)) {
            scope.report_at(Change::Removed, path);
        }
        for (path, stamp) in &self.0 {
            match old.get(path).filter(|old| old.file_type == stamp.file_type) {
                None => scope.report_at(Change::Created, path),
                Some(old) if old != stamp => scope.report_at(Change::Modified, path),
                Some(_) => {}
            }
        }
        Ok(())
    }
}
