//! Pseudo-terminals, and the size of any terminal.

use crate::uninterrupted;
use phaseloop_scheduler::WindowSize;
use rustix::termios::{Winsize, tcgetwinsize, tcsetwinsize};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

/// The emulator's end, and the program's.
#[cfg(target_os = "linux")]
pub(crate) fn open() -> io::Result<[OwnedFd; 2]> {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let emulator = uninterrupted(|| openpt(flags))?;
    let program = unlockpt(&emulator).and_then(|()| ioctl_tiocgptpeer(&emulator, flags))?;
    Ok([emulator, program])
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn open() -> io::Result<[OwnedFd; 2]> {
    let opened = uninterrupted(|| nix::pty::openpty(None, None))?;
    let ends = [opened.master, opened.slave];
    ends.iter().try_for_each(|end| rustix::io::fcntl_setfd(end, rustix::io::FdFlags::CLOEXEC))?;
    Ok(ends)
}

pub(crate) fn size(terminal: BorrowedFd<'_>) -> io::Result<WindowSize> {
    uninterrupted(|| tcgetwinsize(terminal)).map(|size| WindowSize { columns: size.ws_col, rows: size.ws_row })
}

pub(crate) fn set_size(terminal: BorrowedFd<'_>, WindowSize { columns, rows }: WindowSize) -> io::Result<()> {
    uninterrupted(|| tcsetwinsize(terminal, Winsize { ws_col: columns, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 }))
}

#[cfg(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple"))]
pub(crate) fn is_emulators_end(terminal: BorrowedFd<'_>) -> bool {
    rustix::pty::ptsname(terminal, Vec::new()).is_ok()
}

/// rustix has no `ptsname` there. Only the emulator's end can be unlocked, and one that is in use has been already.
#[cfg(not(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple")))]
pub(crate) fn is_emulators_end(terminal: BorrowedFd<'_>) -> bool {
    rustix::pty::unlockpt(terminal).is_ok()
}
