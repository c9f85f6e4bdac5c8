//! The disk, as a loop sees it.

use super::disk::{Change, Disk};
use super::file::File;
use super::notices::Watched;
use super::tree::{Content, UMASK};
use crate::{codes, errno, lock};
use phaseloop_scheduler::{Access, DiskSpace, FileSystem, FileType, FolderId, OpenFile, OpenFlags, Stat, WatchSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

const SPACE_WITH_NO_LIMIT: u64 = 1 << 40;

impl FileSystem for Disk {
    fn open(&self, path: &Path, flags: OpenFlags) -> io::Result<Arc<dyn OpenFile>> {
        Ok(Arc::new(File::new(self.clone(), self.tree().open(path, flags, self.now())?)))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.tree().read_whole(path, self.now())
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<u64> {
        self.tree().copy(from, to, self.now())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.tree().rename(from, to, self.now())
    }

    fn hard_link(&self, original: &Path, link: &Path) -> io::Result<()> {
        let mut tree = self.tree();
        match (tree.find(original, false)?.existing()?, tree.vacancy(link, false)?) {
            (original, _) if tree.is_dir(original) => Err(errno(codes::EPERM)),
            (original, link) => tree.link(&link, Some(original), self.now()),
        }
    }

    fn symlink(&self, target: &Path, link: &Path) -> io::Result<()> {
        self.tree().create_at(link, Content::Symlink(target.into()), 0o777, self.now())
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        let mut tree = self.tree();
        let inode = tree.find(path, false)?.existing()?;
        let Content::Symlink(target) = &tree.nodes[inode].content else { return Err(errno(codes::EINVAL)) };
        Ok(target.clone())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.tree().find(path, true).and_then(|place| place.existing().map(|_| place.path))
    }

    fn metadata(&self, path: &Path, follows_link: bool) -> io::Result<Stat> {
        self.tree().stat(path, follows_link).cloned()
    }

    fn check_access(&self, path: &Path, access: Access) -> io::Result<()> {
        match self.tree().stat(path, true)?.mode & 0o111 {
            0 if access.execute => Err(errno(codes::EACCES)),
            _ => Ok(()),
        }
    }

    fn set_permissions(&self, path: &Path, mode: u32) -> io::Result<()> {
        self.change_at(path, true, Change::Mode(mode))
    }

    fn set_owner(&self, path: &Path, follows_link: bool, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
        self.change_at(path, follows_link, Change::Owner(uid, gid))
    }

    fn set_times(&self, path: &Path, accessed: Option<SystemTime>, modified: Option<SystemTime>) -> io::Result<()> {
        self.change_at(path, true, Change::Times(accessed, modified))
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let mut tree = self.tree();
        let dir = tree.find(path, true)?.existing()?;
        Ok(tree.list(dir)?.into_iter().map(|(name, inode)| (name, tree.nodes[inode].stat.file_type)).collect())
    }

    fn create_dir(&self, path: &Path, mode: u32) -> io::Result<()> {
        self.tree().create_at(path, Content::Dir(Default::default()), mode & !UMASK, self.now())
    }

    fn create_dir_all(&self, path: &Path) -> io::Result<()> {
        self.tree().create_dir_all(path, self.now())
    }

    fn remove_dir(&self, path: &Path) -> io::Result<()> {
        self.tree().remove_dir(path, self.now())
    }

    fn remove_dir_all(&self, path: &Path) -> io::Result<()> {
        let (mut tree, now) = (self.tree(), self.now());
        let place = tree.find(path, false)?;
        match tree.nodes[place.existing()?].content {
            Content::Dir(_) => tree.empty(&place, now).and_then(|()| tree.remove_dir(path, now)),
            Content::Symlink(_) => tree.link(&place, None, now),
            _ => Err(errno(codes::ENOTDIR)),
        }
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.tree().remove_file(path, self.now())
    }

    fn set_current_dir(&self, path: &Path) -> io::Result<()> {
        let mut tree = self.tree();
        let place = tree.find(&path.join("."), true)?;
        place.existing().map(|_| tree.current_dir = Some(place.path))
    }

    fn create_temp_dir(&self, prefix: &Path) -> io::Result<PathBuf> {
        self.tree().create_temp_dir(prefix, self.now())
    }

    fn disk_space(&self, path: &Path) -> io::Result<DiskSpace> {
        let (mut tree, mut space) = (self.tree(), DiskSpace::default());
        tree.stat(path, true)?;
        let free = tree.space.unwrap_or(SPACE_WITH_NO_LIMIT);
        (space.total, space.free, space.available, space.block_size) =
            (self.size.unwrap_or(0).max(free), free, free, 4096);
        Ok(space)
    }

    fn watch_set(&self, _: bool) -> io::Result<Arc<dyn WatchSet>> {
        Ok(Arc::new(FolderSet { watched: self.tree().new_watch_set(), disk: self.clone() }))
    }
}

pub(crate) struct FolderSet {
    disk: Disk,
    pub(crate) watched: Arc<Mutex<Watched>>,
}

impl WatchSet for FolderSet {
    fn add(&self, folder: &Path) -> io::Result<FolderId> {
        self.disk.tree().watch(&self.watched, folder)
    }

    fn remove(&self, FolderId(inode): FolderId) {
        lock(&self.watched).folders.remove(&(inode as usize));
    }
}
