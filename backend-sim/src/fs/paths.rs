//! The calls that take a path. Each happens in one step, and none checks permissions.

use super::open::Opened;
use super::tree::{self, Content, LARGEST_FILE, Place, Tree, UMASK};
use crate::{codes, errno};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{Happening, OpenFlags, Stat};
use std::io;
use std::path::Path;
use std::time::SystemTime;

impl Tree {
    pub(crate) fn remove_file(&mut self, path: &Path, now: SystemTime) -> io::Result<()> {
        let place = self.find_name(path)?;
        match self.is_dir(place.existing()?) {
            true => Err(errno(codes::EISDIR)),
            false if place.must_be_dir => Err(errno(codes::ENOTDIR)),
            false => self.link(&place, None, now),
        }
    }

    /// Makes the file of a Unix socket.
    pub(crate) fn bind(&mut self, path: &Path, listener: Key, now: SystemTime) -> io::Result<std::path::PathBuf> {
        let place = self.find(path, false)?;
        let created = self.create(&place, Content::Socket(Some(listener)), 0o777 & !UMASK, now);
        created.map(|_| place.path).map_err(|_| errno(codes::EADDRINUSE))
    }

    /// The socket that was bound at a path.
    pub(crate) fn listener_at(&mut self, path: &Path) -> io::Result<Option<Key>> {
        let inode = self.find(path, true)?.existing()?;
        Ok(if let Content::Socket(listener) = self.nodes[inode].content { listener } else { None })
    }

    pub(super) fn stat(&mut self, path: &Path, follows_link: bool) -> io::Result<&mut Stat> {
        let inode = self.find(path, follows_link)?.existing()?;
        Ok(&mut self.nodes[inode].stat)
    }

    pub(super) fn create_at(&mut self, path: &Path, content: Content, mode: u32, now: SystemTime) -> io::Result<()> {
        let place = self.vacancy(path, matches!(content, Content::Dir(_)))?;
        self.create(&place, content, mode, now).map(drop)
    }

    pub(super) fn create_temp_dir(&mut self, prefix: &Path, now: SystemTime) -> io::Result<std::path::PathBuf> {
        let mut attempts = (self.created..).map(|number| {
            let mut path = prefix.to_owned();
            path.as_mut_os_string().push(format!("{:06x}", number % (1 << 24)));
            self.create_at(&path, Content::Dir(Default::default()), 0o700, now).map(|()| path)
        });
        attempts
            .find(|made| !made.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists))
            .expect("the numbers do not end")
    }

    pub(super) fn vacancy(&mut self, path: &Path, is_for_a_dir: bool) -> io::Result<Place> {
        match self.find_name(path)? {
            Place { found: Some(_), .. } => Err(errno(codes::EEXIST)),
            place if place.must_be_dir && !is_for_a_dir => Err(errno(codes::ENOENT)),
            place => Ok(place),
        }
    }

    pub(super) fn create_dir_all(&mut self, path: &Path, now: SystemTime) -> io::Result<()> {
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

    pub(super) fn read_whole(&mut self, path: &Path, now: SystemTime) -> io::Result<Vec<u8>> {
        let mut flags = OpenFlags::default();
        flags.read = true;
        let mut file = self.open(path, flags, now)?;
        self.read(&mut file, None, LARGEST_FILE as usize)
    }

    fn write_whole(&mut self, path: &Path, data: &[u8], now: SystemTime) -> io::Result<Opened> {
        let mut flags = OpenFlags::default();
        (flags.write, flags.create, flags.truncate) = (true, true, true);
        let mut file = self.open(path, flags, now)?;
        self.write(&mut file, None, data, now).map(|()| file)
    }

    pub(super) fn copy(&mut self, from: &Path, to: &Path, now: SystemTime) -> io::Result<u64> {
        let source = self.find(from, true)?.existing()?;
        if self.is_dir(source) || self.find(to, true).is_ok_and(|to| to.found == Some(source)) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a directory, or they are the same file"));
        }
        let data = self.read_whole(from, now)?;
        let copy = self.write_whole(to, &data, now)?.inode;
        self.nodes[copy].stat.mode = self.nodes[source].stat.mode;
        self.report_modified(copy);
        Ok(data.len() as u64)
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path, now: SystemTime) -> io::Result<()> {
        let (from, to) = (self.find_name(from)?, self.find_name(to)?);
        let moved = from.existing()?;
        match to.found {
            _ if (from.must_be_dir || to.must_be_dir) && !self.is_dir(moved) => return Err(errno(codes::ENOTDIR)),
            Some(replaced) if replaced == moved => return Ok(()),
            _ if to.path.starts_with(&from.path) => return Err(errno(codes::EINVAL)),
            _ if from.path.starts_with(&to.path) => return Err(errno(codes::ENOTEMPTY)),
            _ if from.dir.is_none() => return Err(errno(codes::EBUSY)),
            Some(replaced) if self.is_dir(moved) => self.check_empty(replaced)?,
            Some(replaced) if self.is_dir(replaced) => return Err(errno(codes::EISDIR)),
            _ => {}
        }
        self.link_unreported(&to, Some(moved), now).and_then(|()| self.link_unreported(&from, None, now))?;
        self.renames = self.renames.wrapping_add(1);
        self.report(&from, moved, Happening::MovedFrom(self.renames));
        self.report(&to, moved, Happening::MovedTo(self.renames));
        Ok(())
    }

    pub(super) fn remove_dir(&mut self, path: &Path, now: SystemTime) -> io::Result<()> {
        let place = self.find_name(path)?;
        self.check_empty(place.existing()?).and_then(|()| self.link(&place, None, now))
    }

    pub(super) fn empty(&mut self, place: &Place, now: SystemTime) -> io::Result<()> {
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
        if self.list(dir)?.is_empty() { Ok(()) } else { Err(errno(codes::ENOTEMPTY)) }
    }
}
