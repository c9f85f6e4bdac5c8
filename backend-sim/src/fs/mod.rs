//! The file calls that take a path. Each happens in one step, and none checks permissions.

mod open;
mod tree;

pub(crate) use open::OpenFile;
pub(crate) use tree::Tree;

use crate::errno;
use phaseloop_core::internal::Key;
use phaseloop_core::scheduler::{FileOp, OpenFileOp, OpenFlags, Reply, Stat, unsupported};
use std::io;
use std::path::Path;
use std::time::SystemTime;
use tree::{Content, LARGEST_FILE, Place};

const UMASK: u32 = 0o022;

impl Tree {
    pub(crate) fn on_path(&mut self, op: FileOp, now: SystemTime) -> io::Result<Reply> {
        Ok(match op {
            FileOp::Read(path) => Reply::Bytes(self.read_whole(&path, now)?),
            FileOp::Copy(from, to) => Reply::Number(self.copy(&from, &to, now)?),
            FileOp::ReadLink(path) => {
                let inode = self.find(&path, false)?.existing()?;
                let Content::Symlink(target) = &self.nodes[inode].content else { return Err(errno(libc::EINVAL)) };
                Reply::Path(target.clone())
            }
            FileOp::Canonicalize(path) => {
                Reply::Path(self.find(&path, true).and_then(|at| at.existing().map(|_| at.path))?)
            }
            FileOp::Exists(path) => match self.stat(&path, true) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Reply::Bool(false),
                found => Reply::Bool(found.map(|_| true)?),
            },
            FileOp::Metadata(path) => Reply::Stat(self.stat(&path, true)?.clone().into()),
            FileOp::SymlinkMetadata(path) => Reply::Stat(self.stat(&path, false)?.clone().into()),
            FileOp::ReadDir(path) => {
                let dir = self.find(&path, true)?.existing()?;
                let entries = self.list(dir)?.into_iter();
                Reply::Entries(entries.map(|(name, inode)| (name, self.nodes[inode].stat.file_type)).collect())
            }
            op => self.carry_out(op, now).map(|()| Reply::Done)?,
        })
    }

    /// The calls that have no result.
    fn carry_out(&mut self, op: FileOp, now: SystemTime) -> io::Result<()> {
        match op {
            FileOp::Write(path, data) => self.write_whole(&path, &data, false, now).map(drop),
            FileOp::Append(path, data) => self.write_whole(&path, &data, true, now).map(drop),
            FileOp::Rename(from, to) => self.rename(&from, &to, now),
            FileOp::HardLink(original, link) => {
                match (self.find(&original, false)?.existing()?, self.vacancy(&link, false)?) {
                    (original, _) if self.is_dir(original) => Err(errno(libc::EPERM)),
                    (original, link) => self.link(&link, Some(original), now),
                }
            }
            FileOp::Symlink(target, link) => self.create_at(&link, Content::Symlink(target.to_path_buf()), 0o777, now),
            FileOp::SetPermissions(path, mode) => {
                change(self.stat(&path, true)?, OpenFileOp::SetPermissions(mode), now)
            }
            FileOp::SetOwner(path, uid, gid) => change(self.stat(&path, true)?, OpenFileOp::SetOwner(uid, gid), now),
            FileOp::SetSymlinkOwner(path, uid, gid) => {
                change(self.stat(&path, false)?, OpenFileOp::SetOwner(uid, gid), now)
            }
            FileOp::SetTimes(path, read, changed) => {
                change(self.stat(&path, true)?, OpenFileOp::SetTimes(read, changed), now)
            }
            FileOp::CheckAccess(path, access) => match self.stat(&path, true)?.mode & 0o111 {
                0 if access.execute => Err(errno(libc::EACCES)),
                _ => Ok(()),
            },
            FileOp::CreateDir(path, mode) => {
                self.create_at(&path, Content::Dir(Default::default()), mode & !UMASK, now)
            }
            FileOp::CreateDirAll(path) => self.create_dir_all(&path, now),
            FileOp::RemoveDir(path) => self.remove_dir(&path, now),
            FileOp::RemoveDirAll(path) => {
                let place = self.find(&path, false)?;
                match self.nodes[place.existing()?].content {
                    Content::Dir(_) => self.empty(&place, now).and_then(|()| self.remove_dir(&path, now)),
                    Content::Symlink(_) => self.link(&place, None, now),
                    _ => Err(errno(libc::ENOTDIR)),
                }
            }
            FileOp::RemoveFile(path) => {
                let place = self.find_name(&path)?;
                match self.is_dir(place.existing()?) {
                    true => Err(errno(libc::EISDIR)),
                    false if place.must_be_dir => Err(errno(libc::ENOTDIR)),
                    false => self.link(&place, None, now),
                }
            }
            FileOp::SetCurrentDir(path) => {
                let place = self.find(&path.join("."), true)?;
                place.existing().map(|_| self.current_dir = Some(place.path))
            }
            _ => Err(unsupported(crate::NAME, "this file call")),
        }
    }

    /// Makes the file of a Unix socket.
    pub(crate) fn bind(&mut self, path: &Path, listener: Key, now: SystemTime) -> io::Result<std::path::PathBuf> {
        let place = self.find(path, false)?;
        let created = self.create(&place, Content::Socket(Some(listener)), 0o777 & !UMASK, now);
        created.map(|_| place.path).map_err(|_| errno(libc::EADDRINUSE))
    }

    /// The socket that was bound at a path.
    pub(crate) fn listener_at(&mut self, path: &Path) -> io::Result<Option<Key>> {
        let inode = self.find(path, true)?.existing()?;
        Ok(if let Content::Socket(listener) = self.nodes[inode].content { listener } else { None })
    }

    fn stat(&mut self, path: &Path, follows_link: bool) -> io::Result<&mut Stat> {
        let inode = self.find(path, follows_link)?.existing()?;
        Ok(&mut self.nodes[inode].stat)
    }

    fn create_at(&mut self, path: &Path, content: Content, mode: u32, now: SystemTime) -> io::Result<()> {
        let place = self.vacancy(path, matches!(content, Content::Dir(_)))?;
        self.create(&place, content, mode, now).map(drop)
    }

    fn vacancy(&mut self, path: &Path, is_for_a_dir: bool) -> io::Result<Place> {
        match self.find_name(path)? {
            Place { found: Some(_), .. } => Err(errno(libc::EEXIST)),
            place if place.must_be_dir && !is_for_a_dir => Err(errno(libc::ENOENT)),
            place => Ok(place),
        }
    }

    fn create_dir_all(&mut self, path: &Path, now: SystemTime) -> io::Result<()> {
        let create = |tree: &mut Self, dir: &Path| {
            let created = tree.create_at(dir, Content::Dir(Default::default()), 0o777 & !UMASK, now);
            let is_there = tree.find(dir, true).is_ok_and(|at| at.found.is_some_and(|it| tree.is_dir(it)));
            if is_there || dir.as_os_str().is_empty() { Ok(()) } else { created }
        };
        match (create(self, path), path.parent()) {
            (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
                self.create_dir_all(parent, now).and_then(|()| create(self, path))
            }
            (created, _) => created,
        }
    }

    fn read_whole(&mut self, path: &Path, now: SystemTime) -> io::Result<Vec<u8>> {
        let mut flags = OpenFlags::default();
        flags.read = true;
        let mut file = self.open(path, flags, now)?;
        self.read(&mut file, None, LARGEST_FILE as usize)
    }

    fn write_whole(&mut self, path: &Path, data: &[u8], appends: bool, now: SystemTime) -> io::Result<OpenFile> {
        let mut flags = OpenFlags::default();
        (flags.write, flags.create, flags.append, flags.truncate) = (true, true, appends, !appends);
        let mut file = self.open(path, flags, now)?;
        self.write(&mut file, None, data, now).map(|()| file)
    }

    fn copy(&mut self, from: &Path, to: &Path, now: SystemTime) -> io::Result<u64> {
        let source = self.find(from, true)?.existing()?;
        if self.is_dir(source) || self.find(to, true).is_ok_and(|to| to.found == Some(source)) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a directory, or they are the same file"));
        }
        let data = self.read_whole(from, now)?;
        let copy = self.write_whole(to, &data, false, now)?.inode;
        self.nodes[copy].stat.mode = self.nodes[source].stat.mode;
        Ok(data.len() as u64)
    }

    fn rename(&mut self, from: &Path, to: &Path, now: SystemTime) -> io::Result<()> {
        let (from, to) = (self.find_name(from)?, self.find_name(to)?);
        let moved = from.existing()?;
        match to.found {
            _ if (from.must_be_dir || to.must_be_dir) && !self.is_dir(moved) => return Err(errno(libc::ENOTDIR)),
            Some(replaced) if replaced == moved => return Ok(()),
            _ if to.path.starts_with(&from.path) => return Err(errno(libc::EINVAL)),
            _ if from.path.starts_with(&to.path) => return Err(errno(libc::ENOTEMPTY)),
            _ if from.dir.is_none() => return Err(errno(libc::EBUSY)),
            Some(replaced) if self.is_dir(moved) => self.check_empty(replaced)?,
            Some(replaced) if self.is_dir(replaced) => return Err(errno(libc::EISDIR)),
            _ => {}
        }
        self.link(&to, Some(moved), now).and_then(|()| self.link(&from, None, now))
    }

    fn remove_dir(&mut self, path: &Path, now: SystemTime) -> io::Result<()> {
        let place = self.find_name(path)?;
        self.check_empty(place.existing()?).and_then(|()| self.link(&place, None, now))
    }

    fn empty(&mut self, place: &Place, now: SystemTime) -> io::Result<()> {
        let dir = place.existing()?;
        for (name, inode) in self.list(dir)? {
            let child = Place { path: place.path.join(name), dir: Some(dir), found: Some(inode), must_be_dir: false };
            if self.is_dir(inode) {
                self.empty(&child, now)?;
            }
            self.link(&child, None, now)?;
        }
        Ok(())
    }

    fn check_empty(&mut self, dir: tree::Inode) -> io::Result<()> {
        if self.list(dir)?.is_empty() { Ok(()) } else { Err(errno(libc::ENOTEMPTY)) }
    }
}

fn change(stat: &mut Stat, op: OpenFileOp, now: SystemTime) -> io::Result<()> {
    match op {
        OpenFileOp::SetPermissions(mode) => stat.mode = mode,
        OpenFileOp::SetOwner(uid, gid) => (stat.uid, stat.gid) = (uid.unwrap_or(stat.uid), gid.unwrap_or(stat.gid)),
        OpenFileOp::SetTimes(read, changed) => {
            (stat.accessed, stat.modified) = (read.or(stat.accessed), changed.or(stat.modified))
        }
        _ => return Err(unsupported(crate::NAME, "this file call")),
    }
    stat.changed = Some(now);
    Ok(())
}
