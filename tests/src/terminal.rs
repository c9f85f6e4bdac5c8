//! A pseudo-terminal for tests.

use rustix::fs::{Mode, OFlags, open};
use rustix::pty::{grantpt, ptsname, unlockpt};
use std::os::fd::OwnedFd;

/// The emulator's end, and the program's.
pub fn terminal() -> (OwnedFd, OwnedFd) {
    // `openpt` cannot close on exec on macOS.
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let master = open("/dev/ptmx", flags, Mode::empty()).unwrap();
    let name = grantpt(&master).and_then(|()| unlockpt(&master)).and_then(|()| ptsname(&master, Vec::new())).unwrap();
    (master, open(name, flags, Mode::empty()).unwrap())
}
