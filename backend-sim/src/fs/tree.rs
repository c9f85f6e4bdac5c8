//! The files of a world. Real ones show through until they are changed, and each change stays in memory.

use super::notices::Watched;
use crate::{codes, errno};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{FileType, Happening, Stat};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, Weak};
use std::time::SystemTime;

/// As on Linux.
const MOST_LINKS: u32 = 40;
const LONGEST_NAME: usize = 255;

/// A file is held whole in memory.
pub(super) const LARGEST_FILE: u64 = 1 << 30;

pub(super) const UMASK: u32 = 0o022;

/// A place in the list of nodes.
pub(super) type Inode = usize;

#[derive(Default)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// One for each drive on Windows.
    roots: BTreeMap<PathBuf, Inode>,
    /// The real one until it is first needed.
    pub(super) current_dir: Option<PathBuf>,
    /// How many more bytes the disk takes, if there is a limit.
    pub(crate) space: Option<u64>,
    /// What the program has asked for that cannot be simulated.
    pub(crate) refused: Option<String>,
    pub(super) created: u64,
    pub(super) renames: u32,
    pub(super) watchers: Vec<Weak<Mutex<Watched>>>,
}

pub(super) struct Node {
    pub(super) stat: Stat,
    pub(super) content: Content,
    /// Where the content is, until it has been loaded.
    real: Option<PathBuf>,
}

pub(super) enum Content {
    File(Vec<u8>),
    /// `None` hides a real entry.
    Dir(BTreeMap<OsString, Option<Inode>>),
    Symlink(PathBuf),
    /// The socket that was bound here, if one of this world was.
    Socket(Option<Key>),
    /// A device or a named pipe, by its real path.
    Special(PathBuf),
}

/// Where a path leads.
pub(super) struct Place {
    /// With no links or dots.
    pub(super) path: PathBuf,
    /// The directory that has, or would have, the last name. `None` if the path ends in a dot or is the root.
    pub(super) dir: Option<Inode>,
    pub(super) found: Option<Inode>,
    /// The path, or the link that it ends in, ends in a slash.
    pub(super) must_be_dir: bool,
}

impl Place {
    pub(super) fn existing(&self) -> io::Result<Inode> {
        self.found.ok_or_else(|| errno(codes::ENOENT))
    }
}

impl Tree {
    /// Follows each link on the way, and the last one too if asked to.
    pub(super) fn find(&mut self, path: &Path, follows_last: bool) -> io::Result<Place> {
        let place = self.locate(path, |must_be_dir| follows_last || must_be_dir)?;
        match place.found {
            Some(found) if place.must_be_dir && !self.is_dir(found) => Err(errno(codes::ENOTDIR)),
            _ => Ok(place),
        }
    }

    /// For a call that adds or removes the last name. Even a slash behind that does not follow a link.
    pub(super) fn find_name(&mut self, path: &Path) -> io::Result<Place> {
        self.locate(path, |_| false)
    }

    /// `follows_last` is asked about each link at the end, and is told whether a slash comes after it.
    pub(super) fn locate(&mut self, path: &Path, follows_last: impl Fn(bool) -> bool) -> io::Result<Place> {
        let bytes = path.as_os_str().as_encoded_bytes();
        if bytes.contains(&0) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the path contains a zero byte"));
        } else if bytes.is_empty() {
            return Err(errno(codes::ENOENT));
        }
        let whole = match &self.current_dir {
            _ if path.is_absolute() => path.into(),
            Some(dir) => dir.join(path),
            None => self.current_dir.insert(std::env::current_dir()?).join(path),
        };
        self.walk(&whole, follows_last)
    }

    fn walk(&mut self, path: &Path, follows_last: impl Fn(bool) -> bool) -> io::Result<Place> {
        let (mut rest, mut links, mut must_be_dir) = (path.to_owned(), 0, names_a_dir(path));
        let (mut reached, mut trail) = (PathBuf::new(), Vec::new());
        'rest: loop {
            let mut components = rest.components();
            while let Some(component) = components.next() {
                let (dir, is_last) =
                    (trail.last().copied().unwrap_or_default(), components.as_path().as_os_str().is_empty());
                match component {
                    Component::Prefix(_) => reached = PathBuf::from(&component),
                    Component::RootDir => {
                        reached.push(component);
                        trail = vec![self.root(&reached)?];
                    }
                    Component::ParentDir if reached.pop() => drop(trail.pop()),
                    Component::Normal(name) => {
                        let found = self.child(dir, name)?;
                        if let Some(Content::Symlink(target)) = found.map(|found| &self.nodes[found].content)
                            && (!is_last || follows_last(must_be_dir))
                        {
                            links += 1;
                            must_be_dir |= is_last && names_a_dir(target);
                            rest = if links > MOST_LINKS { Err(errno(codes::ELOOP))? } else { target.join(components) };
                            continue 'rest;
                        }
                        reached.push(name);
                        match found {
                            _ if is_last => return Ok(Place { path: reached, dir: Some(dir), found, must_be_dir }),
                            Some(found) if self.is_dir(found) => trail.push(found),
                            _ => return Err(errno(if found.is_some() { codes::ENOTDIR } else { codes::ENOENT })),
                        }
                    }
                    _ => {}
                }
            }
            return Ok(Place { path: reached, dir: None, found: trail.last().copied(), must_be_dir });
        }
    }

    fn root(&mut self, path: &Path) -> io::Result<Inode> {
        match self.roots.get(path) {
            Some(&known) => Ok(known),
            None => self.import(path.into()).inspect(|&new| _ = self.roots.insert(path.into(), new)),
        }
    }

    pub(super) fn is_dir(&self, inode: Inode) -> bool {
        matches!(self.nodes[inode].content, Content::Dir(_))
    }

    fn entries(&mut self, dir: Inode) -> io::Result<&mut BTreeMap<OsString, Option<Inode>>> {
        if let Content::Dir(entries) = &mut self.nodes[dir].content { Ok(entries) } else { Err(errno(codes::ENOTDIR)) }
    }

    fn child(&mut self, dir: Inode, name: &OsStr) -> io::Result<Option<Inode>> {
        if let Some(&known) = self.entries(dir)?.get(name) {
            return Ok(known);
        } else if name.len() > LONGEST_NAME {
            return Err(errno(codes::ENAMETOOLONG));
        }
        let Some(real) = self.nodes[dir].real.as_ref().map(|real| real.join(name)) else { return Ok(None) };
        let found = match self.import(real) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            imported => Some(imported?),
        };
        self.entries(dir)?.insert(name.into(), found);
        Ok(found)
    }

    /// All that a directory holds, by name.
    pub(super) fn list(&mut self, dir: Inode) -> io::Result<Vec<(OsString, Inode)>> {
        self.entries(dir)?;
        if let Some(real) = self.nodes[dir].real.clone() {
            for entry in std::fs::read_dir(real)? {
                self.child(dir, &entry?.file_name())?;
            }
            self.nodes[dir].real = None;
        }
        Ok(self.entries(dir)?.iter().filter_map(|(name, &inode)| Some((name.clone(), inode?))).collect())
    }

    fn import(&mut self, real: PathBuf) -> io::Result<Inode> {
        let stat = Stat::from(&std::fs::symlink_metadata(&real)?);
        let content = match stat.file_type {
            FileType::File => Content::File(Vec::new()),
            FileType::Dir => Content::Dir(BTreeMap::new()),
            FileType::Symlink => Content::Symlink(std::fs::read_link(&real)?),
            FileType::Socket => Content::Socket(None),
            _ => Content::Special(real.clone()),
        };
        self.nodes.push(Node { stat, content, real: Some(real) });
        Ok(self.nodes.len() - 1)
    }

    /// Makes a node at a place that has none.
    pub(super) fn create(&mut self, place: &Place, content: Content, mode: u32, now: SystemTime) -> io::Result<Inode> {
        let (None, Some(dir), inode) = (place.found, place.dir, self.nodes.len()) else {
            return Err(errno(codes::EEXIST));
        };
        let mut stat = match &content {
            Content::Dir(_) => Stat::new(FileType::Dir, 4096),
            Content::Symlink(target) => Stat::new(FileType::Symlink, target.as_os_str().len() as u64),
            Content::Socket(_) => Stat::new(FileType::Socket, 0),
            Content::File(_) | Content::Special(_) => Stat::new(FileType::File, 0),
        };
        (stat.mode, stat.uid, stat.gid) = (mode, self.nodes[dir].stat.uid, self.nodes[dir].stat.gid);
        // Its device is 0, so its number clashes with no real one.
        self.created += 1;
        (stat.inode, stat.links) = (self.created, 0);
        [stat.created, stat.accessed, stat.modified, stat.changed] = [Some(now); 4];
        self.nodes.push(Node { stat, content, real: None });
        self.link(place, Some(inode), now).map(|()| inode)
    }

    /// Puts a node, or none, at a place.
    pub(super) fn link(&mut self, place: &Place, inode: Option<Inode>, now: SystemTime) -> io::Result<()> {
        self.link_unreported(place, inode, now)?;
        let what = if inode.is_some() { Happening::Created } else { Happening::Removed };
        inode.or(place.found).into_iter().for_each(|inode| self.report(place, inode, what));
        Ok(())
    }

    pub(super) fn link_unreported(&mut self, place: &Place, inode: Option<Inode>, now: SystemTime) -> io::Result<()> {
        let (dir, name) = place.dir.zip(place.path.file_name()).ok_or_else(|| errno(codes::EBUSY))?;
        inode.into_iter().for_each(|inode| self.nodes[inode].stat.links += 1);
        if let Some(old) = self.entries(dir)?.insert(name.into(), inode).flatten() {
            let stat = &mut self.nodes[old].stat;
            stat.links = stat.links.saturating_sub(1);
            let freed = if stat.links == 0 && stat.file_type == FileType::File { stat.len } else { 0 };
            self.space = self.space.map(|space| space.saturating_add(freed));
        }
        self.nodes[dir].touch(now);
        Ok(())
    }

    /// The bytes of a regular file.
    pub(super) fn data(&mut self, inode: Inode) -> io::Result<&mut Vec<u8>> {
        let Node { stat, content, real } = &mut self.nodes[inode];
        let data = match content {
            Content::File(data) => data,
            Content::Dir(_) => return Err(errno(codes::EISDIR)),
            _ => return Err(errno(codes::EINVAL)),
        };
        if let Some(path) = real {
            *data = if stat.len > LARGEST_FILE { Err(errno(codes::EFBIG)) } else { std::fs::read(path) }?;
            *real = None;
        }
        Ok(data)
    }

    pub(super) fn resize(&mut self, inode: Inode, len: u64, now: SystemTime) -> io::Result<&mut Vec<u8>> {
        let node = &mut self.nodes[inode];
        if len > LARGEST_FILE {
            return Err(errno(codes::EFBIG));
        } else if let (0, Content::File(_)) = (len, &node.content) {
            node.real = None;
        }
        let (old_len, full) = (node.stat.len, || errno(codes::ENOSPC));
        self.data(inode)?;
        self.space =
            self.space.map(|space| space.saturating_add(old_len).checked_sub(len).ok_or_else(full)).transpose()?;
        let node = &mut self.nodes[inode];
        (node.stat.len, node.stat.blocks) = (len, len.div_ceil(512));
        node.touch(now);
        self.report_modified(inode);
        self.data(inode).map(|data| (data.resize(len as usize, 0), data).1)
    }
}

fn names_a_dir(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.strip_suffix(b".").unwrap_or(bytes).last().is_some_and(|&last| std::path::is_separator(last.into()))
}

impl Node {
    fn touch(&mut self, now: SystemTime) {
        [self.stat.modified, self.stat.changed] = [Some(now); 2];
    }
}
