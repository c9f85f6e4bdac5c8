//! Opening, reading and writing a file.

use super::tree::{Content, Inode, Tree, UMASK};
use crate::{codes, errno};
use phaseloop_scheduler::{OpenFlags, unsupported};
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub(super) struct Opened {
    pub(super) inode: Inode,
    pub(super) flags: OpenFlags,
    pub(super) position: u64,
}

impl Tree {
    pub(super) fn open(&mut self, path: &Path, flags: OpenFlags, now: SystemTime) -> io::Result<Opened> {
        let OpenFlags { read, write, append, truncate, create, create_new, mode, custom_flags, .. } = flags;
        let has = |flag| custom_flags & flag != 0;
        let writes = write || append;
        let is_coherent =
            if writes { !(append && truncate) || create_new } else { read && !(truncate || create || create_new) };
        if !is_coherent {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "these options do not go together"));
        }
        let is_new = create_new || has(codes::O_EXCL) && (create || has(codes::O_CREAT));
        let may_create = is_new || create || has(codes::O_CREAT);
        let follows_link = !is_new && !has(codes::O_NOFOLLOW);
        if may_create && self.locate(path, |must_be_dir| follows_link && !must_be_dir)?.must_be_dir {
            return Err(errno(codes::EISDIR));
        }
        let place = self.find(path, follows_link)?;
        let inode = if is_new || may_create && place.found.is_none() {
            self.create(&place, Content::File(Vec::new()), mode.unwrap_or(0o666) & !UMASK, now)?
        } else {
            place.existing()?
        };
        match &self.nodes[inode].content {
            Content::Symlink(_) => return Err(errno(codes::ELOOP)),
            Content::Dir(_) if writes || may_create => return Err(errno(codes::EISDIR)),
            Content::Dir(_) => {}
            _ if has(codes::O_DIRECTORY) => return Err(errno(codes::ENOTDIR)),
            Content::Socket(_) => return Err(errno(codes::ENXIO)),
            Content::Special(path) if path == Path::new("/dev/null") || (path == Path::new("/dev/full") && !read) => {}
            Content::Special(_) => {
                let refusal = unsupported(crate::NAME, "devices or named pipes");
                self.refused = Some(refusal.to_string());
                return Err(refusal);
            }
            Content::File(_) if place.found.is_some() && (truncate || has(codes::O_TRUNC)) => {
                _ = self.resize(inode, 0, now)?
            }
            Content::File(_) => {}
        }
        let mut flags = flags;
        flags.append |= has(codes::O_APPEND);
        Ok(Opened { inode, flags, position: 0 })
    }

    pub(super) fn read(&mut self, file: &mut Opened, offset: Option<u64>, len: usize) -> io::Result<Vec<u8>> {
        if len > isize::MAX as usize {
            return Err(io::ErrorKind::OutOfMemory.into());
        } else if let Content::Special(_) = self.nodes[file.inode].content {
            return Ok(Vec::new());
        }
        let start = usize::try_from(offset.unwrap_or(file.position)).unwrap_or(usize::MAX);
        let rest = self.data(file.inode)?.get(start..).unwrap_or_default();
        let data = rest[..len.min(rest.len())].to_vec();
        file.position += if offset.is_none() { data.len() as u64 } else { 0 };
        Ok(data)
    }

    /// On a full disk it writes what fits, and fails.
    pub(super) fn write(
        &mut self,
        file: &mut Opened,
        offset: Option<u64>,
        data: &[u8],
        now: SystemTime,
    ) -> io::Result<()> {
        let node = &self.nodes[file.inode];
        match &node.content {
            Content::Special(path) if path == Path::new("/dev/full") => return Err(errno(codes::ENOSPC)),
            Content::File(_) if !data.is_empty() => {}
            _ => return Ok(()),
        }
        let start = if file.flags.append { node.stat.len } else { offset.unwrap_or(file.position) };
        let room = self.space.map_or(u64::MAX, |space| space.saturating_add(node.stat.len).saturating_sub(start));
        let fitting = &data[..room.min(data.len() as u64) as usize];
        let end = start + fitting.len() as u64;
        self.resize(file.inode, end.max(node.stat.len), now)?[start as usize..end as usize].copy_from_slice(fitting);
        file.position = if offset.is_none() { end } else { file.position };
        if fitting.len() < data.len() { Err(errno(codes::ENOSPC)) } else { Ok(()) }
    }
}
