//! A tree that loops and open files share.

use super::tree::Tree;
use crate::clock::{Clock, date};
use crate::lock;
use phaseloop_scheduler::Stat;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

#[derive(Clone)]
pub(crate) struct Disk {
    tree: Arc<Mutex<Tree>>,
    clock: Arc<Clock>,
}

/// What can be set on a file, by its path or when it is open. `None` leaves a value as it is.
pub(super) enum Change {
    Mode(u32),
    Owner(Option<u32>, Option<u32>),
    Times(Option<SystemTime>, Option<SystemTime>),
}

impl Disk {
    pub(crate) fn new(clock: Arc<Clock>, space: Option<u64>) -> Self {
        let disk = Self { tree: Arc::default(), clock };
        disk.tree().space = space;
        disk
    }

    pub(crate) fn tree(&self) -> MutexGuard<'_, Tree> {
        lock(&self.tree)
    }

    pub(crate) fn now(&self) -> SystemTime {
        date(self.clock.now())
    }

    pub(super) fn change(&self, stat: &mut Stat, change: Change) -> io::Result<()> {
        match change {
            Change::Mode(mode) => stat.mode = mode,
            Change::Owner(uid, gid) => (stat.uid, stat.gid) = (uid.unwrap_or(stat.uid), gid.unwrap_or(stat.gid)),
            Change::Times(read, changed) => {
                (stat.accessed, stat.modified) = (read.or(stat.accessed), changed.or(stat.modified))
            }
        }
        stat.changed = Some(self.now());
        Ok(())
    }
}
