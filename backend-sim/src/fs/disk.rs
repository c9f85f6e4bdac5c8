//! A tree that loops and open files share.

use super::tree::{Inode, Tree};
use crate::clock::{Clock, date};
use crate::lock;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

#[derive(Clone)]
pub(crate) struct Disk {
    tree: Arc<Mutex<Tree>>,
    clock: Arc<Clock>,
    /// How many bytes it took at first, if there is a limit.
    pub(super) size: Option<u64>,
}

/// What can be set on a file, by its path or when it is open. `None` leaves a value as it is.
pub(super) enum Change {
    Mode(u32),
    Owner(Option<u32>, Option<u32>),
    Times(Option<SystemTime>, Option<SystemTime>),
}

impl Disk {
    pub(crate) fn new(clock: Arc<Clock>, space: Option<u64>) -> Self {
        let disk = Self { tree: Arc::default(), clock, size: space };
        disk.tree().space = space;
        disk
    }

    pub(crate) fn tree(&self) -> MutexGuard<'_, Tree> {
        lock(&self.tree)
    }

    pub(crate) fn now(&self) -> SystemTime {
        date(self.clock.now())
    }

    pub(super) fn change_at(&self, path: &Path, follows_link: bool, change: Change) -> io::Result<()> {
        let inode = self.tree().find(path, follows_link)?.existing()?;
        self.change(inode, change)
    }

    pub(super) fn change(&self, inode: Inode, change: Change) -> io::Result<()> {
        let mut tree = self.tree();
        let stat = &mut tree.nodes[inode].stat;
        match change {
            Change::Mode(mode) => stat.mode = mode,
            Change::Owner(uid, gid) => (stat.uid, stat.gid) = (uid.unwrap_or(stat.uid), gid.unwrap_or(stat.gid)),
            Change::Times(read, changed) => {
                (stat.accessed, stat.modified) = (read.or(stat.accessed), changed.or(stat.modified))
            }
        }
        stat.changed = Some(self.now());
        tree.report_modified(inode);
        Ok(())
    }
}
